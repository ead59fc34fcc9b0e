// Marks by mouse, touch and keyboard, and the step to the next page.

import { call, insist, settled } from "../cbvir/api.js";
import { isForPage } from "../cbvir/keys.js";
import { allTiles, beside, firstInView, focusTile, idOf, tileOf } from "../cbvir/tiles.js";
import { Drafts } from "./drafts.js";
import { showFound } from "./liked.js";

const page = document.getElementById("marking");
const round = Number(page.dataset.round);
const tiles = allTiles();
const next = document.getElementById("next");
const drafts = new Drafts(page.dataset.draftUrl, round);

function showMark(tile) {
  for (const button of tile.querySelectorAll("[data-choose]")) {
    button.ariaPressed = button.dataset.choose === tile.dataset.mark;
  }
}

/** Choosing the mark that a tile already has takes it back. */
function toggle(tile, mark) {
  tile.dataset.mark = tile.dataset.mark === mark ? "" : mark;
  showMark(tile);
  showFound();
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
showFound();

async function nextPage() {
  if (next.disabled) return;
  next.disabled = true;
  next.ariaBusy = true;
  const marks = tiles.filter((tile) => tile.dataset.mark).map((tile) => ({ image: idOf(tile), mark: tile.dataset.mark }));
  if (await insist(() => call("POST", page.dataset.roundsUrl, { round, marks, displayed: [...displayed] }))) {
    history.scrollRestoration = "manual";
    location.replace(page.dataset.url);
  } else {
    next.disabled = next.ariaBusy = false;
  }
}
next.addEventListener("click", nextPage);

const markedBy = ({ target }) => (target.closest(".tools, .badge") ? null : tileOf(target));

page.addEventListener("click", (event) => {
  if (markedBy(event)) toggle(markedBy(event), event.target.closest("[data-choose]")?.dataset.choose ?? "yes");
});
page.addEventListener("contextmenu", (event) => {
  if (!markedBy(event)) return;
  event.preventDefault();
  toggle(markedBy(event), "no");
});

// Every form on this page acts on the marks so far, so it waits for them.
addEventListener("submit", async (event) => {
  if (event.target.method === "dialog") return;
  if (event.target.dataset.settled) return delete event.target.dataset.settled;
  event.preventDefault();
  await settled();
  event.target.dataset.settled = "yes";
  setTimeout(() => event.target.requestSubmit(event.submitter));
});

const markAndMove = (mark) => (tile) => {
  toggle(tile, mark);
  focusTile(beside(tile, 1));
};
const press = (control) => (tile) => tile.querySelector(control).click();
const TILE_KEYS = {
  y: markAndMove("yes"),
  n: markAndMove("no"),
  u: markAndMove("unsure"),
  " ": (tile) => toggle(tile, "yes"),
  s: press("[data-shortlist]"),
  o: press(".open"),
  i: press(".about"),
};

document.addEventListener("keydown", (event) => {
  if (!isForPage(event)) return;
  const [key, tile] = [event.key.toLowerCase(), tileOf(event.target)];
  const isIdle = event.target.matches("body, main");
  if (key === "enter" && (tile === event.target || isIdle)) nextPage();
  else if (Object.hasOwn(TILE_KEYS, key) && tile) TILE_KEYS[key](tile);
  else if ([..."ynu"].includes(key) && isIdle && firstInView()) TILE_KEYS[key](firstInView());
  else return;
  event.preventDefault();
});
