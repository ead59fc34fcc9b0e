// The viewer's buttons and keys. Stepping replaces the page in the history, so Back always leads to the grid.

import { isForPage } from "../cbvir/keys.js";
import { handOn, takeTrail } from "../cbvir/trail.js";
import { Zoom } from "./zoom.js";

const FACTORS = { in: 1.5, out: 1 / 1.5, fit: 0 };
const PAN_PIXELS = 120;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const trail = takeTrail();
const neighbours = new Map([[-1, document.getElementById("previous")], [1, document.getElementById("next")]]);

function step(by) {
  const link = neighbours.get(by);
  if (link.hidden) return;
  if (trail) handOn(link.href, trail);
  location.replace(link.href);
}

for (const [by, link] of neighbours) {
  if (trail?.includes(location.href)) {
    const href = trail[trail.indexOf(location.href) + by];
    Object.assign(link, href ? { href, hidden: false } : { hidden: true });
  }
  link.addEventListener("click", (event) => {
    event.preventDefault();
    step(by);
  });
}

document.getElementById("close").addEventListener("click", (event) => {
  if (!trail) return;
  event.preventDefault();
  history.back();
});

const zoom = new Zoom(document.querySelector(".window"), step);
for (const button of document.querySelectorAll("[data-zoom]")) {
  button.addEventListener("click", () => zoom.by(FACTORS[button.dataset.zoom]));
}

document.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(ARROWS, event.key) || !isForPage(event)) return;
  const [across, down] = ARROWS[event.key];
  if (zoom.scale > 1) zoom.pan(-across * PAN_PIXELS, -down * PAN_PIXELS);
  else if (across) step(across);
  else return;
  event.preventDefault();
});

document.getElementById("toggle-details").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  localStorage.details = dataset.details = dataset.details === "hidden" ? "shown" : "hidden";
  zoom.pan(0, 0);
});
