// Crops and edits an example, and says what it stands for.

import { drawPicture } from "./preview.js";
import { addressOf, dialog, query, replacing } from "./query.js";

let original;
const editor = dialog("editor", () => {
  const picture = edited();
  const others = query.examples.filter((id) => id !== picture.image);
  // An image of the library, as it is, is an example that every learner understands.
  if (picture.image && picture.use === "like" && Object.keys(picture).length === 2) {
    return { examples: [...others, picture.image], pictures: query.pictures.filter((other) => other !== original) };
  }
  return { examples: others, pictures: replacing(original, picture) };
});
const form = editor.querySelector("form");
const image = editor.querySelector(".boxed img");
const edges = ["left", "top", "right", "bottom"].map((name) => form.elements[name]);
const sliders = [...form.querySelectorAll("[type=range]")];
const WHOLE = [0, 0, 1, 1];

function edited() {
  const picture = original.upload ? { upload: original.upload } : { image: original.image };
  const box = edges.map((edge) => Number(edge.value) / 100);
  if (String(box) !== String(WHOLE)) picture.box = box;
  for (const slider of sliders) if (slider.value !== slider.defaultValue) picture[slider.name] = Number(slider.value);
  return { ...picture, use: form.elements.use.value };
}

function show() {
  const [left, top, right, bottom] = edges.map((edge) => edge.value);
  editor.querySelector(".outline").style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
  if (image.complete && image.naturalWidth) drawPicture(editor.querySelector(".preview"), image, edited());
}

function setBox(box) {
  edges.forEach((edge, n) => (edge.value = Math.round(box[n] * 1000) / 10));
  show();
}

function pointOf(event) {
  const { left, top, width, height } = image.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height].map((share) => Math.min(Math.max(share, 0), 1));
}

let corner;
image.addEventListener("pointerdown", (event) => {
  image.setPointerCapture(event.pointerId);
  corner = pointOf(event);
  setBox(WHOLE);
});
image.addEventListener("pointermove", (event) => {
  if (!image.hasPointerCapture(event.pointerId)) return;
  const [x, y] = pointOf(event);
  if (Math.min(Math.abs(x - corner[0]), Math.abs(y - corner[1])) < 0.02) return;
  setBox([Math.min(x, corner[0]), Math.min(y, corner[1]), Math.max(x, corner[0]), Math.max(y, corner[1])]);
});
image.addEventListener("load", show);
form.addEventListener("input", show);

export function edit(picture) {
  original = picture;
  image.src = addressOf(picture);
  form.elements.use.value = picture.use;
  for (const slider of sliders) slider.value = picture[slider.name] ?? slider.defaultValue;
  setBox(picture.box ?? WHOLE);
  editor.showModal();
}
