// Sends marks to the server as they are made, in order, and keeps trying while it cannot be reached.

import { call, Refused } from "../cbvir/api.js";

const RETRY_MS = 2000;

export class Drafts {
  #unsent = new Map();
  #sending = null;

  /** `report` gets a sentence for the user, or "" when all is well again. */
  constructor(url, round, report) {
    Object.assign(this, { url, round, report });
    addEventListener("beforeunload", (event) => this.#unsent.size && this.failing && event.preventDefault());
    addEventListener("pagehide", () => this.#unsent.size && this.#post());
  }

  set(image, mark) {
    this.#unsent.set(image, mark);
    this.#sending ??= this.#send().finally(() => (this.#sending = null));
  }

  /** Resolves when every mark so far has been stored or refused. */
  async settled() {
    await this.#sending;
  }

  #post(marks = [...this.#unsent]) {
    return call("PATCH", this.url, { round: this.round, marks: marks.map(([image, mark]) => ({ image, mark })) });
  }

  async #send() {
    while (this.#unsent.size) {
      const batch = [...this.#unsent];
      try {
        await this.#post(batch);
        for (const [image, mark] of batch) if (this.#unsent.get(image) === mark) this.#unsent.delete(image);
        this.failing = false;
        this.report("");
      } catch (error) {
        this.failing = true;
        if (error instanceof Refused && error.status < 500) return this.report(`Not saved. ${error.message}`);
        this.report("Not saved yet: the server does not answer. Trying again.");
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
  }
}
