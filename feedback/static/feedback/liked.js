// The pictures that have a yes in this search.

import { allTiles, idOf } from "../cbvir/tiles.js";

const found = document.getElementById("found");

/** What this page's pictures are marked now comes before what was stored when it loaded. */
export function liked() {
  const onPage = new Set(allTiles().map(idOf));
  const earlier = found.dataset.liked.split(" ").map(Number).filter((image) => image && !onPage.has(image));
  return [...earlier, ...allTiles().filter((tile) => tile.dataset.mark === "yes").map(idOf)];
}

export function showFound() {
  const count = liked().length;
  found.textContent = count ? interpolate(gettext("%s found so far."), [count.toLocaleString(document.documentElement.lang)]) : "";
}
