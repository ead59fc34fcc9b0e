// The dialog that asks which shortlist is meant.

import { call, insist } from "../cbvir/api.js";
import { notify } from "../cbvir/notices.js";

const dialog = document.getElementById("chooser");
const newName = dialog.querySelector("#new-shortlist");
let answer = null;

dialog.addEventListener("submit", ({ submitter }) => answer(submitter.value || newName.value));
dialog.addEventListener("close", () => answer(null));
dialog.addEventListener("htmx:afterSettle", () => newName.value || dialog.querySelector(".shortlist-choice")?.focus());

/** Resolves to a name, which may be a new one, or to null. */
export function chooseShortlist() {
  newName.value = "";
  htmx.trigger(dialog.querySelector("[hx-get]"), "wanted");
  dialog.showModal();
  return new Promise((resolve) => (answer = resolve));
}

export const apiUrl = dialog.dataset.url;
export const pageOf = (shortlist) => `${dialog.dataset.pageUrl}${shortlist.id}/`;

/** Adds to the shortlist of this name, which becomes the current one. Resolves to it, or to nothing if refused. */
export const keep = async (body) => (await insist(() => call("POST", apiUrl, body)))?.answer;

export function announce(shortlist, count) {
  const done = ngettext("%(count)s picture added to “%(name)s”.", "%(count)s pictures added to “%(name)s”.", count);
  notify(interpolate(done, { count, name: shortlist.name }, true), { link: { text: gettext("Open"), url: pageOf(shortlist) } });
}
