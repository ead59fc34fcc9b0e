// Asking by colour: a painting, a grid, and a palette with shares.

import { Paper } from "./paper.js";
import { cssColour, drawLayout } from "./preview.js";
import { dialog, query } from "./query.js";

export const GRID_SIDE = 4;
const PAINTED_SIDE = 32;
const MOST_COLOURS = 8;

/** Returns a function that gives the colour last chosen, or "" for any colour. */
function swatches(element, onChoice = () => {}) {
  const buttons = [...element.querySelectorAll(".swatches button")];
  const picker = element.querySelector(".swatches input");
  let colour = picker.value;
  function choose(control) {
    colour = control.value;
    if (colour) picker.value = colour;
    for (const button of buttons) button.ariaPressed = button === control;
    onChoice(colour);
  }
  for (const button of buttons) button.addEventListener("click", () => choose(button));
  picker.addEventListener("change", () => choose(picker));
  return () => colour;
}

const inRows = (cells, side) => Array.from({ length: side }, (_, row) => cells.slice(row * side, (row + 1) * side));

/** The canvas as rows of colours, with null where it is bare. */
function cellsOf(canvas) {
  const pen = new OffscreenCanvas(PAINTED_SIDE, PAINTED_SIDE).getContext("2d");
  pen.drawImage(canvas, 0, 0, PAINTED_SIDE, PAINTED_SIDE);
  const pixels = pen.getImageData(0, 0, PAINTED_SIDE, PAINTED_SIDE).data;
  const hex = (at) => [...pixels.slice(at, at + 3)].map((level) => level.toString(16).padStart(2, "0")).join("");
  const cells = Array.from({ length: PAINTED_SIDE ** 2 }, (_, n) => (pixels[4 * n + 3] > 127 ? `#${hex(4 * n)}` : null));
  return inRows(cells, PAINTED_SIDE);
}

const painting = dialog("painting", () => ({ layout: cellsOf(paper.canvas) }));
const paint = swatches(painting);
const paper = new Paper(painting, () => ({ colour: paint(), width: painting.querySelector("[type=range]").value }));
drawLayout(paper.canvas, query.layout);

const grid = dialog("grid", () => ({ layout: inRows(cells.map((cell) => cell.value || null), GRID_SIDE) }));
const cells = [...grid.querySelectorAll(".cells button")];
const cellColour = swatches(grid);
const across = (list, n) => list?.[Math.floor(((n + 0.5) * list.length) / GRID_SIDE)];
cells.forEach((cell, n) => {
  const fill = (colour) => (cell.style.background = cell.value = cell.title = colour);
  fill(cssColour(across(across(query.layout, Math.floor(n / GRID_SIDE)), n % GRID_SIDE) ?? ""));
  cell.addEventListener("click", () => fill(cellColour()));
});

const palette = dialog("palette", () => ({
  palette: [...shares.children].map((row) => ({ colour: row.dataset.colour, share: shareOf(row) })),
}));
const shares = palette.querySelector(".shares");
const sliderOf = (row) => row.querySelector("input");

/** Sliders that add up to more than the picture count as proportions of it. */
function shareOf(row) {
  const total = [...shares.children].reduce((sum, other) => sum + sliderOf(other).valueAsNumber, 0);
  return Math.max(sliderOf(row).valueAsNumber / Math.max(total, 100), 0.01);
}

function showShares() {
  for (const row of shares.children) row.querySelector("output").value = `${Math.round(100 * shareOf(row))}%`;
}

function addColour(colour, share = 0.5) {
  if (shares.children.length === MOST_COLOURS) return;
  const row = palette.querySelector("template").content.firstElementChild.cloneNode(true);
  row.dataset.colour = row.querySelector(".swatch").style.background = cssColour(colour);
  sliderOf(row).value = 100 * share;
  row.querySelector("button").addEventListener("click", () => {
    row.remove();
    showShares();
  });
  shares.append(row);
  showShares();
}

swatches(palette, addColour);
shares.addEventListener("input", showShares);
for (const { colour, share } of query.palette) addColour(colour, share);
