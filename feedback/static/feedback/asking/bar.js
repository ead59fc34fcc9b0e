// The bar of ways to ask: it shows the question's parts, opens their dialogs, and takes dropped and pasted pictures.

import { GRID_SIDE } from "./colours.js";
import { edit } from "./editor.js";
import { drawLayout, drawPicture, load } from "./preview.js";
import { ask, bar, query, report, upload } from "./query.js";
import "./sketch.js";

const open = (id) => document.getElementById(id).showModal();

/** Returns its canvas. `rest` is the change that takes it out. */
function addPart(use, change, rest) {
  const part = document.getElementById("part").content.firstElementChild.cloneNode(true);
  const label = part.querySelector(".change span");
  [part.dataset.use, label.textContent] = [use, label.dataset[use]];
  part.querySelector(".change").addEventListener("click", change);
  part.querySelector(".remove").addEventListener("click", () => ask(() => rest));
  document.getElementById("parts").append(part);
  return part.querySelector("canvas");
}

function addPicture(picture, rest) {
  const canvas = addPart(picture.use, () => (picture.use === "sketch" ? open("sketch") : edit(picture)), rest);
  // An image that has since gone missing keeps its part, without a picture, so that it can be taken out.
  load(picture).then((image) => drawPicture(canvas, image, picture), () => canvas.remove());
}

const without = (list, item) => list.filter((other) => other !== item);
for (const image of query.examples) addPicture({ image, use: "like" }, { examples: without(query.examples, image) });
for (const picture of query.pictures) addPicture(picture, { pictures: without(query.pictures, picture) });
if (query.palette.length) {
  drawLayout(addPart("palette", () => open("palette"), { palette: [] }), [query.palette.map(({ colour }) => colour)]);
}
if (query.layout.length) {
  const editor = query.layout.length > GRID_SIDE ? "painting" : "grid";
  drawLayout(addPart("painting", () => open(editor), { layout: [] }), query.layout);
}

for (const button of bar.querySelectorAll("[data-open]")) button.addEventListener("click", () => open(button.dataset.open));
for (const button of document.querySelectorAll("[data-ask-with]")) {
  button.addEventListener("click", () => edit({ image: Number(button.dataset.askWith), use: "like" }));
}
if (bar.dataset.image) edit({ image: Number(bar.dataset.image), use: "region" });

const ignoring = document.getElementById("ignoring");
ignoring.addEventListener("change", () =>
  ask(() => ({ ignore: [...ignoring.querySelectorAll(":checked")].map((box) => box.value) })),
);

function askWith(files) {
  const sent = async (file) => ({ upload: await upload(file), use: "like" });
  const chosen = [...files]; // the browser empties its own list once the event is over
  ask(async () => ({ pictures: [...query.pictures, ...(await Promise.all(chosen.map(sent)))] }));
}

const chooser = document.getElementById("example-file");
document.getElementById("choose-file").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  askWith(chooser.files);
  chooser.value = "";
});
addEventListener("paste", (event) => {
  if (!event.clipboardData.files.length) return;
  event.preventDefault();
  askWith(event.clipboardData.files);
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (event.target.closest?.("input") && !event.dataTransfer.files.length) return;
  event.preventDefault();
  if (event.dataTransfer.files.length) askWith(event.dataTransfer.files);
  else report(bar.dataset.noFile);
});
