// Draws a part of the question as the server will see it, near enough to choose by.

import { addressOf, namedColours } from "./query.js";

export const cssColour = (colour) => namedColours[colour] ?? colour;

export async function load(picture) {
  const image = Object.assign(new Image(), { src: addressOf(picture) });
  await image.decode();
  return image;
}

export function drawPicture(canvas, image, edits) {
  const { box = [0, 0, 1, 1], rotate = 0, brightness = 1, saturation = 1, hue = 0, blur = 0, sharpen = 0 } = edits;
  const [left, top, right, bottom] = box.map((share, n) => share * (n % 2 ? image.naturalHeight : image.naturalWidth));
  const [width, height, side] = [right - left, bottom - top, canvas.width];
  const scale = side / Math.max(width, height);
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.translate(side / 2, side / 2);
  pen.rotate((rotate * Math.PI) / 180);
  pen.drawImage(image, left, top, width, height, (-width * scale) / 2, (-height * scale) / 2, width * scale, height * scale);
  // CSS cannot sharpen, so a little contrast stands for it.
  canvas.style.filter = `brightness(${brightness}) saturate(${saturation}) hue-rotate(${hue}deg) blur(${(blur * side) / 100}px) contrast(${1 + sharpen / 20})`;
}

export function drawLayout(canvas, rows) {
  const pen = canvas.getContext("2d");
  rows.forEach((row, y) =>
    row.forEach((colour, x) => {
      const [width, height] = [canvas.width / row.length, canvas.height / rows.length];
      pen.fillStyle = colour ? cssColour(colour) : "transparent";
      pen.fillRect(Math.floor(x * width), Math.floor(y * height), Math.ceil(width), Math.ceil(height));
    }),
  );
}
