// Answers a grid by keyboard or by the palette. Answers stay in this browser until they are sent.
import { call, explain } from "../cbvir/api.js";
import { isChord } from "../cbvir/keys.js";

const form = document.querySelector("#answering");
const tiles = [...form.querySelectorAll(".question")];
const choices = [...form.querySelectorAll("[data-word]")];
const [send, find, zoom, flag, note] = ["send", "find", "zoom", "flag", "note"].map((id) => document.getElementById(id));
const answerOf = (tile) => tile.querySelector("select");
const unanswered = () => tiles.filter((tile) => !answerOf(tile).value);
let current = tiles[0];

function select(tile) {
  current = tile;
  for (const other of tiles) other.setAttribute("aria-current", other === tile);
  if (zoom.open) zoom.querySelector("img").src = tile.dataset.preview;
}

function moveTo(tile = current) {
  select(tile);
  if (!zoom.open) tile.focus();
}

function changed() {
  const answers = Object.fromEntries(tiles.map((tile) => [tile.dataset.image, answerOf(tile).value]));
  localStorage.setItem(form.dataset.draft, JSON.stringify({ grid: form.elements.grid.value, answers }));
  send.textContent = unanswered().length ? send.dataset.some : send.dataset.all;
}

function restore() {
  const draft = JSON.parse(localStorage.getItem(form.dataset.draft));
  if (draft?.grid !== form.elements.grid.value) return;
  for (const tile of tiles) answerOf(tile).value = draft.answers[tile.dataset.image] ?? "";
}

function give(word, toTheRest) {
  for (const tile of toTheRest ? unanswered() : [current]) answerOf(tile).value = word;
  changed();
  moveTo(tiles[tiles.indexOf(current) + 1] ?? unanswered()[0]);
}

function open(dialog) {
  note.value = "";
  flag.querySelector("[role=alert]").hidden = true;
  dialog.showModal();
  select(current);
}

function step(by) {
  moveTo(tiles[tiles.indexOf(current) + by]);
}

function clear() {
  if (!answerOf(current).value) step(-1);
  answerOf(current).value = "";
  changed();
}

const columns = () => tiles.filter((tile) => tile.offsetTop === tiles[0].offsetTop).length;
const ACTIONS = {
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  ArrowUp: () => step(-columns()),
  ArrowDown: () => step(columns()),
  Backspace: clear,
  Enter: () => (unanswered().length ? moveTo(unanswered()[0]) : send.click()),
  " ": () => (zoom.open ? zoom.close() : open(zoom)),
  "/": () => find?.focus(),
  f: () => open(flag),
  z: () => document.querySelector("#undo")?.click(),
};

document.addEventListener("keydown", (event) => {
  if (flag.open || isChord(event) || event.target.matches("input, select")) return;
  if (!zoom.open && event.target.matches("a, button") && ["Enter", " "].includes(event.key)) return;
  // A digit is known by its place, since Shift changes the character.
  const key = (event.key !== "/" && /^Digit(\d)$/.exec(event.code)?.[1]) || event.key;
  const choice = choices.find((button) => button.dataset.key === key.toLowerCase());
  if (!choice && !Object.hasOwn(ACTIONS, key)) return;
  event.preventDefault();
  if (choice) give(choice.dataset.word, event.shiftKey);
  else ACTIONS[key]();
});

form.addEventListener("click", (event) => {
  const [tile, button] = [event.target.closest(".question"), event.target.closest("button")];
  if (tile) select(tile);
  if (button?.dataset.word) give(button.dataset.word, event.shiftKey);
  if (button?.dataset.open) open(document.getElementById(button.dataset.open));
});
form.addEventListener("change", changed);
for (const tile of tiles) tile.addEventListener("focusin", () => select(tile));
for (const dialog of [zoom, flag]) dialog.addEventListener("close", () => moveTo());

function narrow() {
  const typed = find.value.trim().toLowerCase();
  for (const button of choices) button.hidden = !button.dataset.word.toLowerCase().includes(typed);
}

find?.addEventListener("input", narrow);
find?.addEventListener("keydown", (event) => {
  if (!["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  const typed = find.value.trim().toLowerCase();
  const match = choices.find((one) => one.dataset.word.toLowerCase() === typed) ?? choices.find((one) => !one.hidden);
  find.value = "";
  narrow();
  if (event.key === "Enter" && typed && match) give(match.dataset.word, event.shiftKey);
  else moveTo();
});

flag.querySelector("form").addEventListener("submit", async (event) => {
  if (!event.submitter.value) return;
  event.preventDefault();
  try {
    await call("POST", form.dataset.flags, { image: Number(current.dataset.image), note: note.value });
    current.dataset.flagged = "";
    flag.close();
  } catch (error) {
    Object.assign(flag.querySelector("[role=alert]"), { hidden: false, textContent: explain(error) });
  }
});

restore();
changed();
moveTo(unanswered()[0]);
