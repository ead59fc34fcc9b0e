// Sends marks to the server as they are made. Those that are made meanwhile go together in the next request.

import { call, insist } from "../cbvir/api.js";

export class Drafts {
  #unsent = new Map();
  #sending = null;

  constructor(url, round) {
    Object.assign(this, { url, round });
    addEventListener("pagehide", () => this.#unsent.size && this.#post());
  }

  set(image, mark) {
    this.#unsent.set(image, mark);
    this.#sending ??= insist(() => this.#send()).finally(() => (this.#sending = null));
  }

  #post(marks = [...this.#unsent]) {
    return call("PATCH", this.url, { round: this.round, marks: marks.map(([image, mark]) => ({ image, mark })) });
  }

  async #send() {
    while (this.#unsent.size) {
      const batch = [...this.#unsent];
      await this.#post(batch);
      for (const [image, mark] of batch) if (this.#unsent.get(image) === mark) this.#unsent.delete(image);
    }
  }
}
