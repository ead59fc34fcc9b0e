// Sends marks to the server as they are made. Those that are made meanwhile go together in the next request.

import { call, insist } from "../cbvir/api.js";

export class Drafts {
  #unsent = new Map();
  #sending = null;
  #hasChanged = false;

  constructor(url, round) {
    Object.assign(this, { url, round });
    // Nobody presses Next on their last page, so its marks count once it is out of sight.
    addEventListener("pagehide", () => this.#leave());
    document.addEventListener("visibilitychange", () => document.hidden && this.#leave());
  }

  #leave() {
    if (!this.#hasChanged) return;
    this.#hasChanged = false;
    this.#post([...this.#unsent], true).catch(() => (this.#hasChanged = true));
  }

  set(image, mark) {
    this.#unsent.set(image, mark);
    this.#hasChanged = true;
    this.#sending ??= insist(() => this.#send()).finally(() => (this.#sending = null));
  }

  #post(marks, leaving) {
    return call("PATCH", this.url, { round: this.round, leaving, marks: marks.map(([image, mark]) => ({ image, mark })) });
  }

  async #send() {
    while (this.#unsent.size) {
      const batch = [...this.#unsent];
      await this.#post(batch);
      for (const [image, mark] of batch) if (this.#unsent.get(image) === mark) this.#unsent.delete(image);
    }
  }
}
