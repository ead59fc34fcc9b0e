// A line drawing, which is sent as a picture.

import { Paper } from "./paper.js";
import { load } from "./preview.js";
import { dialog, query, replacing, upload } from "./query.js";

const earlier = query.pictures.find((picture) => picture.use === "sketch");
const sketching = dialog("sketch", async () => {
  const file = await new Promise((done) => paper.canvas.toBlob(done));
  return { pictures: replacing(earlier, { upload: await upload(file, "sketch.png"), use: "sketch" }) };
});
const paper = new Paper(sketching, () => ({ colour: "black", width: 5 }), "white");

paper.clear();
if (earlier) load(earlier).then((image) => paper.pen.drawImage(image, 0, 0, paper.canvas.width, paper.canvas.height));
