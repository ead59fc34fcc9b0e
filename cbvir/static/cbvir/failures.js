// What happens when a part of a page, or a picture, cannot be loaded.

import { loggedOut, retryDelay } from "./api.js";
import { dismiss, notify } from "./notices.js";

const PICTURE_RETRIES = 4;
const failures = new WeakMap();

function nextDelay(element) {
  failures.set(element, (failures.get(element) ?? 0) + 1);
  return retryDelay(failures.get(element) - 1);
}

export const sayUnloaded = (reason = gettext("The server does not answer. Trying again.")) => notify(reason, { key: "unloaded", isError: true });
export const sayLoaded = () => dismiss("unloaded");

addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.xhr.responseURL.includes(document.body.dataset.loginUrl)) return;
  detail.shouldSwap = false;
  sayUnloaded(loggedOut());
});

addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, successful, requestConfig } }) => {
  if (xhr.responseURL.includes(document.body.dataset.loginUrl)) return;
  if (successful) return sayLoaded();
  if (requestConfig.verb !== "get") return notify(gettext("That did not go through. Try again."), { key: "refused", isError: true });
  if (xhr.status > 0 && xhr.status < 500) return sayUnloaded(gettext("Part of this page is no longer there. Reload it."));
  sayUnloaded();
  if (elt.getAttribute("hx-trigger")?.includes("every")) return; // a poll comes round by itself
  setTimeout(() => elt.isConnected && htmx.ajax("get", requestConfig.path, { source: elt }), nextDelay(elt));
});

function retryPicture(picture) {
  if (!(picture instanceof HTMLImageElement) || failures.get(picture) >= PICTURE_RETRIES) return;
  setTimeout(() => picture.isConnected && picture.setAttribute("src", picture.getAttribute("src")), nextDelay(picture));
}
document.addEventListener("error", (event) => retryPicture(event.target), true);
