// Marks by mouse, touch and keyboard, and the step to the next page.

import { call, Refused } from "../cbvir/api.js";
import { Drafts } from "./drafts.js";

const page = document.getElementById("marking");
const round = Number(page.dataset.round);
const tiles = [...page.querySelectorAll(".hit")];
const next = document.getElementById("next");
const idOf = (tile) => Number(tile.dataset.image);

function report(sentence) {
  Object.assign(document.getElementById("problem"), { textContent: sentence, hidden: !sentence });
}

export const drafts = new Drafts(page.dataset.draftUrl, round, report);

function showMark(tile) {
  for (const button of tile.querySelectorAll("[data-choose]")) {
    button.ariaPressed = button.dataset.choose === tile.dataset.mark;
  }
}

/** Choosing the mark that a tile already has takes it back. */
function toggle(tile, mark) {
  tile.dataset.mark = tile.dataset.mark === mark ? "" : mark;
  showMark(tile);
  drafts.set(idOf(tile), tile.dataset.mark || null);
}

// A picture that never came into view was not passed over, so it is not recorded as seen.
const displayed = new Set();
const watcher = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && displayed.add(idOf(entry.target))),
  { threshold: 0.5 },
);
for (const tile of tiles) {
  watcher.observe(tile);
  showMark(tile);
}

async function nextPage() {
  if (next.disabled) return;
  next.disabled = true;
  await drafts.settled();
  const marks = tiles.filter((tile) => tile.dataset.mark).map((tile) => ({ image: idOf(tile), mark: tile.dataset.mark }));
  try {
    await call("POST", page.dataset.roundsUrl, { round, marks, displayed: [...displayed] });
    history.scrollRestoration = "manual";
    location.replace(page.dataset.url);
  } catch (error) {
    report(error instanceof Refused ? error.message : "The server does not answer. Your marks are still here; try again.");
    next.disabled = false;
  }
}
next.addEventListener("click", nextPage);

const tileOf = (event) => (event.target.closest("[popover], [popovertarget], a") ? null : event.target.closest(".hit"));

page.addEventListener("click", (event) => {
  if (tileOf(event)) toggle(tileOf(event), event.target.closest("[data-choose]")?.dataset.choose ?? "yes");
});
page.addEventListener("contextmenu", (event) => {
  if (!tileOf(event)) return;
  event.preventDefault();
  toggle(tileOf(event), "no");
});

// Every form on this page acts on the marks so far, so it waits for them.
addEventListener("submit", async (event) => {
  if (event.target.dataset.settled) return delete event.target.dataset.settled;
  event.preventDefault();
  await drafts.settled();
  event.target.dataset.settled = "yes";
  setTimeout(() => event.target.requestSubmit(event.submitter));
});

/** The nearest tile in the row above (-1) or below (1). */
function acrossRows(tile, direction) {
  const from = tile.getBoundingClientRect();
  const distance = (other) => {
    const to = other.getBoundingClientRect();
    const down = (to.top - from.top) * direction;
    return down > 1 ? down * 1000 + Math.abs(to.left + to.right - from.left - from.right) : Infinity;
  };
  return tiles.reduce((nearest, other) => (distance(other) < distance(nearest) ? other : nearest), tile);
}

const beside = (tile, step) => tiles[tiles.indexOf(tile) + step] ?? tile;
const markAndMove = (mark) => (tile) => {
  toggle(tile, mark);
  beside(tile, 1).focus();
};
const TILE_KEYS = {
  y: markAndMove("yes"),
  n: markAndMove("no"),
  u: markAndMove("unsure"),
  " ": (tile) => toggle(tile, "yes"),
  i: (tile) => tile.querySelector(".about").click(),
  arrowleft: (tile) => beside(tile, -1).focus(),
  arrowright: (tile) => beside(tile, 1).focus(),
  arrowup: (tile) => acrossRows(tile, -1).focus(),
  arrowdown: (tile) => acrossRows(tile, 1).focus(),
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog, [popover]")) return;
  const tile = event.target.closest(".hit");
  const isIdle = event.target === document.body;
  if (key === "enter" && (tile || isIdle)) nextPage();
  else if (key === "z") document.getElementById("undo")?.click();
  else if (key in TILE_KEYS && tile) TILE_KEYS[key](tile);
  else if (key === "arrowright" && isIdle) tiles[0]?.focus();
  else if ("ynu".includes(key) && isIdle && tiles.length) TILE_KEYS[key](tiles[0]);
  else return;
  event.preventDefault();
});
