// Calls the server with the browser's login. A change that cannot be sent is said so and sent again.

import { dismiss, notify } from "./notices.js";

const RETRY_MS = [1000, 2000, 5000, 10000];

export class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const csrfToken = () => document.querySelector("[name=csrfmiddlewaretoken]").value;
export const loggedOut = () => gettext("You are logged out. Reload the page to log in again.");
export const explain = (error) => (error instanceof Refused ? error.message : gettext("The server does not answer. Try again."));
export const retryDelay = (failures) => RETRY_MS[Math.min(failures, RETRY_MS.length - 1)];

/** Resolves to the answer. Throws `Refused` if the server said no, and a `TypeError` if it could not be reached. */
export async function call(method, url, body) {
  const response = await fetch(url, {
    method,
    headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: JSON.stringify(body),
    keepalive: true, // finishes even if the page is left
  });
  const answer = await response.json().catch(() => null);
  if (response.status === 401 || response.redirected) throw new Refused(401, loggedOut());
  if (!response.ok) throw new Refused(response.status, answer?.error?.message ?? gettext("The server failed to answer."));
  return answer;
}

/** Part of a page, as text. Throws as `call` does. */
export async function fragment(url) {
  const response = await fetch(url);
  if (response.redirected) throw new Refused(401, loggedOut());
  if (!response.ok) throw new Refused(response.status, gettext("The server failed to answer."));
  return response.text();
}

export const mayPass = (error) => !(error instanceof Refused) || error.status >= 500;

let queue = Promise.resolve();
let waiting = 0;
let isFailing = false;

/**
 * Runs `send` after all earlier changes, and again until the server takes or refuses it, so it must be safe to repeat.
 * Resolves to `{answer}`, or to null after telling the person of a refusal.
 */
export function insist(send) {
  waiting++;
  queue = queue.then(() => untilAnswered(send)).finally(() => waiting--);
  return queue;
}

/** Resolves when every change so far has been stored or refused. */
export const settled = () => queue;

async function untilAnswered(send) {
  for (let failures = 0; ; failures++) {
    try {
      const answer = await send();
      isFailing = false;
      dismiss("unsent");
      return { answer };
    } catch (error) {
      isFailing = mayPass(error);
      if (!isFailing) {
        dismiss("unsent");
        notify(interpolate(gettext("Not saved. %s"), [error.message]), { key: "refused", isError: true });
        return null;
      }
      notify(gettext("Not saved yet: the server does not answer. Trying again."), { key: "unsent", isError: true });
      await new Promise((resume) => setTimeout(resume, retryDelay(failures)));
    }
  }
}

// One change that is on its way gets through by itself. Any behind it would be lost.
addEventListener("beforeunload", (event) => (isFailing || waiting > 1) && event.preventDefault());
