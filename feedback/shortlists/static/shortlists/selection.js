// Selecting pictures in a grid, and what can be done with them. A selection survives a reload and the viewer.

import { explain } from "../cbvir/api.js";
import { isForPage } from "../cbvir/keys.js";
import { notify } from "../cbvir/notices.js";
import { allTiles, idOf, tileOf } from "../cbvir/tiles.js";
import { announce, chooseShortlist, keep } from "./chooser.js";

const bar = document.getElementById("selection");
const most = Number(bar.dataset.most);
const storeKey = `selection ${bar.dataset.user} ${location.pathname}`;
const selected = new Set(JSON.parse(sessionStorage.getItem(storeKey)));
const selectable = () => allTiles().filter((tile) => tile.querySelector(".select"));
const scroller = () => document.querySelector("picture-scroller");
let last = null;

function show() {
  for (const tile of selectable()) tile.querySelector(".select").ariaPressed = selected.has(idOf(tile));
  for (const button of bar.querySelectorAll("[data-most]")) button.disabled = selected.size > Number(button.dataset.most);
  bar.querySelector("strong").textContent = interpolate(gettext("%s selected"), [selected.size.toLocaleString(document.documentElement.lang)]);
  bar.hidden = !selected.size;
  document.body.classList.toggle("selecting", selected.size > 0);
}

function change(ids, isOn) {
  if (isOn && new Set([...selected, ...ids]).size > most) {
    const reason = gettext("At most %s pictures can be selected. Narrow them down with a filter.");
    return notify(interpolate(reason, [most.toLocaleString(document.documentElement.lang)]), { key: "refused", isError: true });
  }
  for (const id of ids) selected[isOn ? "add" : "delete"](id);
  sessionStorage.setItem(storeKey, JSON.stringify([...selected]));
  show();
}

const clear = () => change([...selected], false);

/** From one image to another or, with neither, all. */
async function selectRun(end, other) {
  const ids = selectable().map(idOf);
  const [from, to] = end ? [ids.indexOf(end), ids.indexOf(other)].sort((a, b) => a - b) : [0, ids.length];
  try {
    change(scroller() ? await scroller().run(end, other) : ids.slice(Math.max(from, 0), to + 1), true);
  } catch (error) {
    notify(explain(error), { key: "refused", isError: true });
  }
}

function toggle(tile, extends_) {
  if (extends_ && last) selectRun(last, idOf(tile));
  else change([idOf(tile)], !selected.has(idOf(tile)));
  last = idOf(tile);
}

// Once something is selected, a click on a picture selects it too. Enter, whose `detail` is 0, still opens it.
document.addEventListener("click", (event) => {
  const tile = tileOf(event.target);
  const selects = event.target.closest(".select") || (selected.size && event.detail && !event.target.closest(".badge"));
  if (!tile?.querySelector(".select") || !selects) return;
  event.preventDefault();
  toggle(tile, event.shiftKey);
});

document.addEventListener("keydown", (event) => {
  if (!isForPage(event)) return;
  const tile = tileOf(event.target);
  if (event.key === " " && tile?.querySelector(".select")) toggle(tile, event.shiftKey);
  else if (event.key === "a" && selectable().length) selectRun();
  else return;
  event.preventDefault();
});

async function addToShortlist() {
  const [images, name] = [[...selected], await chooseShortlist()];
  const shortlist = name && (await keep({ name, images }));
  if (!shortlist) return;
  change(images, false);
  announce(shortlist, images.length);
}

const ACTIONS = { clear, all: () => selectRun(), shortlist: addToShortlist };
bar.addEventListener("click", ({ target }) => ACTIONS[target.closest("[data-action]")?.dataset.action]?.());

// Each button names the field in which its address expects the ids: one for each, or all in one with commas.
bar.addEventListener("submit", ({ submitter }) => {
  const { field, joined, clears } = submitter.dataset;
  const values = joined === undefined ? [...selected] : [[...selected].join(",")];
  const inputs = values.map((value) => Object.assign(document.createElement("input"), { type: "hidden", name: field, value }));
  bar.querySelector(".ids").replaceChildren(...inputs);
  bar.elements.csrfmiddlewaretoken.disabled = submitter.formMethod === "get";
  if (clears !== undefined) sessionStorage.removeItem(storeKey);
});

for (const arrival of ["tiles-arrived", "htmx:afterSettle"]) addEventListener(arrival, show);
show();
