// The buttons that put one picture on the current shortlist, or take it off. They change at once.

import { call, insist, settled } from "../cbvir/api.js";
import { liked } from "../feedback/liked.js";
import { announce, apiUrl, chooseShortlist, keep, pageOf } from "./chooser.js";

const box = document.querySelector(".current-shortlist");
const shortlist = JSON.parse(document.getElementById("current-shortlist").textContent);
const held = new Set(shortlist.images);
const session = Number(box.dataset.session) || undefined;

function show() {
  for (const button of document.querySelectorAll("[data-shortlist]")) button.ariaPressed = held.has(Number(button.dataset.shortlist));
  box.querySelector(".chip").textContent = held.size;
  if (shortlist.id) box.querySelector("a").href = pageOf(shortlist);
}

function set(image, isOn) {
  held[isOn ? "add" : "delete"](image);
  show();
}

const add = async (images) => ({ id: shortlist.id } = await call("POST", apiUrl, { name: shortlist.name, images, session }));

async function toggle(image) {
  const isOn = !held.has(image);
  set(image, isOn);
  const remove = () => call("DELETE", `${apiUrl}${shortlist.id}/images/${image}/`);
  if (await insist(isOn ? () => add([image]) : remove)) show();
  else set(image, !isOn);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-shortlist]");
  if (button) toggle(Number(button.dataset.shortlist));
});

document.getElementById("keep-liked")?.addEventListener("click", async () => {
  const images = liked();
  if (!images.length || !(await insist(() => add(images)))) return;
  for (const image of images) held.add(image);
  show();
  announce(shortlist, images.length);
});

box.querySelector("a").addEventListener("click", async (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await settled();
  location.assign(box.querySelector("a").href);
});

box.querySelector("button").addEventListener("click", async () => {
  const name = await chooseShortlist();
  if (name && (await keep({ name }))) location.reload();
});

show();
