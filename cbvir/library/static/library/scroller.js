// The main grid. Only the blocks of tiles near the window are in the page, and the address follows the scrolling.

import { call, fragment, mayPass, retryDelay } from "../cbvir/api.js";
import { sayLoaded, sayUnloaded } from "../cbvir/failures.js";
import { firstInView, idOf, makeTabStop } from "../cbvir/tiles.js";
import { justify } from "./justify.js";

const GAP = 4;
const AREA = 1.5; // of a tile, in squares of the row height
const MOST_REQUESTS = 2; // so that dragging the scroll bar does not queue every block that it passes
const REMEMBER_MS = 200;

class PictureScroller extends HTMLElement {
  #blocks = new Map();
  #fetching = new Set();
  #failures = 0;
  #width = 0;
  #blockHeight = 0;
  #place = null;
  #timer = 0;
  #resizes = new ResizeObserver(() => this.clientWidth !== this.#width && requestAnimationFrame(() => this.#layOut()));

  connectedCallback() {
    for (const name of ["first", "count", "size"]) this[name] = Number(this.dataset[name]);
    this.last = Math.ceil(this.count / this.size) - 1;
    this.#blocks.set(Number(this.dataset.block), this.firstElementChild);
    const at = Number(new URLSearchParams(location.search).get("at"));
    this.#place = at ? { at, top: history.state?.at === at ? history.state.top : innerHeight / 4 } : null;
    history.scrollRestoration = "manual";
    this.#layOut();
    this.#resizes.observe(this);
    addEventListener("scroll", this, { passive: true });
    this.addEventListener("click", () => this.#remember());
  }

  disconnectedCallback() {
    this.#resizes.disconnect();
    removeEventListener("scroll", this);
  }

  handleEvent() {
    this.#fill();
    document.getElementById("month").textContent = (this.#isScrolled && firstInView()?.dataset.month) || "";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#remember(), REMEMBER_MS);
  }

  /** The ids from one image to another, or all of them, whether or not their tiles are in the page. */
  async run(end, other) {
    return (await call("GET", this.dataset.runUrl + (end ? `&end=${end}&other=${other}` : ""))).images;
  }

  get #isScrolled() {
    return this.getBoundingClientRect().top < 0;
  }

  #remember() {
    const [tile, url] = [firstInView(), new URL(location)];
    if (!tile || tile.getBoundingClientRect().top > innerHeight) return; // its block is still to come
    this.#place = this.#isScrolled ? { at: idOf(tile), top: tile.getBoundingClientRect().top } : null;
    if (this.#place) url.searchParams.set("at", this.#place.at);
    else url.searchParams.delete("at");
    history.replaceState(this.#place, "", url);
    makeTabStop();
  }

  #layOut() {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const rowHeight = parseFloat(getComputedStyle(this).getPropertyValue("--row-height")) * rem;
    const size = () => {
      this.#width = this.clientWidth;
      this.#blockHeight = Math.round((this.size * AREA * rowHeight ** 2) / this.#width);
      this.style.height = `${(this.count / this.size) * this.#blockHeight}px`;
    };
    size();
    size(); // the first may have brought a scroll bar
    for (const [number, block] of this.#blocks) this.#position(number, block);
    const tile = this.#place && this.querySelector(`[data-image="${this.#place.at}"]`);
    if (tile) scrollBy(0, tile.getBoundingClientRect().top - this.#place.top);
    this.#fill();
  }

  /** The last block is left to flow, and its true height ends the grid. */
  #position(number, block) {
    const tiles = [...block.children];
    block.style.top = `${number * this.#blockHeight}px`;
    if (number === this.last) this.style.height = `${number * this.#blockHeight + block.offsetHeight}px`;
    if (number === this.last || tiles.length < this.size / 2) return;
    block.classList.add("justified");
    block.style.height = `${this.#blockHeight}px`;
    const ratios = tiles.map((tile) => parseFloat(tile.style.getPropertyValue("--ratio")));
    justify(ratios, this.#width, this.#blockHeight, GAP).forEach((box, place) => {
      for (const [side, pixels] of Object.entries(box)) tiles[place].style[side] = `${pixels}px`;
    });
  }

  /** The numbers of the blocks within a window's height of the window. */
  #wanted() {
    const top = -this.getBoundingClientRect().top;
    const blockAt = (y) => Math.max(Math.min(Math.floor(y / this.#blockHeight), this.last), 0);
    const [from, to] = [blockAt(top - innerHeight), blockAt(top + 2 * innerHeight)];
    return Array.from({ length: to - from + 1 }, (_, step) => from + step);
  }

  #fill() {
    if (!this.isConnected) return;
    const wanted = this.#wanted();
    const missing = wanted.filter((number) => !this.#blocks.has(number));
    for (const [number, block] of this.#blocks) {
      if (wanted.includes(number) || block.contains(document.activeElement)) continue;
      block.remove();
      this.#blocks.delete(number);
    }
    this.classList.toggle("waiting", missing.length > 0);
    this.ariaBusy = missing.length > 0;
    for (const number of missing) {
      if (!this.#fetching.has(number) && this.#fetching.size < MOST_REQUESTS) this.#fetch(number);
    }
  }

  #urlOf(number) {
    const [above, below] = [this.#blocks.get(number - 1)?.lastElementChild, this.#blocks.get(number + 1)?.firstElementChild];
    const joint = above ? `&after=${idOf(above)}` : below ? `&before=${idOf(below)}` : "";
    return `${this.dataset.url}&start=${this.first + number * this.size}${joint}`;
  }

  async #fetch(number) {
    this.#fetching.add(number);
    try {
      const html = await fragment(this.#urlOf(number));
      if (this.#wanted().includes(number)) this.#insert(number, html);
      this.#failures = 0;
      sayLoaded();
    } catch (error) {
      if (!mayPass(error)) return sayUnloaded(error.message);
      sayUnloaded();
      await new Promise((resume) => setTimeout(resume, retryDelay(this.#failures++)));
    }
    this.#fetching.delete(number);
    this.#fill();
  }

  #insert(number, html) {
    const block = Object.assign(document.createElement("div"), { className: "grid", innerHTML: html });
    const following = Math.min(...[...this.#blocks.keys()].filter((other) => other > number));
    this.insertBefore(block, this.#blocks.get(following) ?? null);
    this.#blocks.set(number, block);
    this.#position(number, block);
    this.dispatchEvent(new Event("tiles-arrived", { bubbles: true }));
    makeTabStop();
    this.handleEvent();
  }
}

customElements.define("picture-scroller", PictureScroller);
