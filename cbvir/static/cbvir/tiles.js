// The tiles of a page are one stop of the Tab key, and the arrow keys move among them.

import { isForPage } from "./keys.js";

const TILE = ".tile[data-image]";

export const allTiles = () => [...document.querySelectorAll(TILE)];
export const tileOf = (element) => (element.closest("[popover]") ? null : element.closest(TILE));
export const idOf = (tile) => Number(tile.dataset.image);
const stopOf = (tile) => (tile.hasAttribute("tabindex") ? tile : tile.querySelector("a"));

export function firstInView() {
  const top = document.querySelector(".topbar")?.offsetHeight ?? 0;
  return allTiles().find((tile) => tile.getBoundingClientRect().bottom > top + tile.offsetHeight / 2);
}

export function makeTabStop(current = tileOf(document.activeElement) ?? firstInView()) {
  for (const tile of allTiles()) stopOf(tile).tabIndex = tile === current ? 0 : -1;
}

export function focusTile(tile) {
  stopOf(tile).focus({ preventScroll: true });
  tile.scrollIntoView({ block: "nearest" });
}

export function beside(tile, step) {
  const tiles = allTiles();
  return tiles[tiles.indexOf(tile) + step] ?? tile;
}

/** The nearest tile in the row above (-1) or below (1). */
function acrossRows(tile, direction) {
  const from = tile.getBoundingClientRect();
  const distance = (other) => {
    const to = other.getBoundingClientRect();
    const down = Math.round((to.top - from.top) * direction);
    return down > 1 ? down * 10000 + Math.abs(to.left + to.right - from.left - from.right) : Infinity;
  };
  return allTiles().reduce((nearest, other) => (distance(other) < distance(nearest) ? other : nearest), tile);
}

const MOVES = {
  ArrowLeft: (tile) => beside(tile, -1),
  ArrowRight: (tile) => beside(tile, 1),
  ArrowUp: (tile) => acrossRows(tile, -1),
  ArrowDown: (tile) => acrossRows(tile, 1),
};

const isInWindow = (tile) => tile.getBoundingClientRect().bottom > 0 && tile.getBoundingClientRect().top < innerHeight;

document.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(MOVES, event.key) || !isForPage(event)) return;
  const tile = tileOf(event.target);
  const isEntering = tile ? !isInWindow(tile) : event.key === "ArrowRight" && event.target.matches("body, main");
  const target = isEntering ? firstInView() : tile && MOVES[event.key](tile);
  if (!target) return;
  event.preventDefault();
  focusTile(target);
});

document.addEventListener("focusin", ({ target }) => tileOf(target) && makeTabStop(tileOf(target)));
addEventListener("scrollend", () => makeTabStop());
addEventListener("htmx:afterSettle", () => makeTabStop());
makeTabStop();
