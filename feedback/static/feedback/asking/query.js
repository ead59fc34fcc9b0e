// The question so far, and sending a change to it.

import { call, csrfToken, explain, Refused, settled } from "../../cbvir/api.js";

export const bar = document.getElementById("asking");
export const query = JSON.parse(document.getElementById("query").textContent);
export const namedColours = JSON.parse(document.getElementById("named-colours").textContent);

export const addressOf = (picture) =>
  picture.upload ? `${bar.dataset.uploadsUrl}${picture.upload}/` : `/api/v1/images/${picture.image}/thumbnail/`;

/** Shows a sentence in the open dialog, or else in the bar. */
export function report(sentence) {
  const place = document.querySelector("dialog.asking[open]") ?? bar;
  Object.assign(place.querySelector("[data-problem]"), { textContent: sentence, hidden: !sentence });
}

/** Searches with the parts that `change` resolves to, beside the rest of the question and the words in the box. */
export async function ask(change) {
  if (bar.ariaBusy === "true") return;
  const busy = (state) => [bar, ...document.querySelectorAll("dialog.asking")].forEach((part) => (part.ariaBusy = state));
  busy(true);
  report("");
  try {
    const body = { ...(await change()), text: document.querySelector(".searchbox [name=text]").value };
    if (bar.dataset.round) {
      await settled();
      body.round = Number(bar.dataset.round);
    } else {
      body.private = document.getElementById("private")?.checked;
    }
    const state = await call("POST", bar.dataset.url, body);
    location.assign(`${bar.dataset.searchesUrl}${state.id}/`);
  } catch (error) {
    report(explain(error));
  }
  busy(false);
}

/** Resolves to the upload's id. */
export async function upload(file, name = file.name) {
  const body = new FormData();
  body.append("file", file, name);
  const response = await fetch(bar.dataset.uploadsUrl, { method: "POST", headers: { "X-CSRFToken": csrfToken() }, body });
  const answer = await response.json();
  if (!response.ok) throw new Refused(response.status, answer.error.message);
  return answer.id;
}

/** The question's pictures with `picture` in place of `old`, or added if there is none. */
export const replacing = (old, picture) => [...query.pictures.filter((other) => other !== old), picture];

/** A dialog whose Search button asks with `change`. */
export function dialog(id, change) {
  const element = document.getElementById(id);
  element.querySelector("[data-search]").addEventListener("click", () => ask(change));
  element.querySelector("[data-close]").addEventListener("click", () => element.close());
  return element;
}
