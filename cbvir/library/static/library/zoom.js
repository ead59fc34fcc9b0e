// Zooms and pans a picture in its window, by wheel, double click, drag and pinch.

const MOST = 12;
const DOUBLE_CLICK = 2.5;
const SWIPE_PIXELS = 60;

export class Zoom {
  scale = 1;
  #x = 0;
  #y = 0;
  #pointers = new Map();
  #start = null;

  /** `swiped` gets 1 when a finger moves a picture that is not zoomed to the left, and -1 to the right. */
  constructor(frame, swiped) {
    Object.assign(this, { frame, swiped, picture: frame.firstElementChild });
    const wheel = (event) => {
      event.preventDefault();
      this.by(2 ** (-Math.max(-100, Math.min(event.deltaY, 100)) / 250), event);
    };
    frame.addEventListener("wheel", wheel, { passive: false });
    frame.addEventListener("dblclick", (event) => this.by(this.scale > 1 ? 0 : DOUBLE_CLICK, event));
    frame.addEventListener("pointerdown", (event) => this.#press(event));
    frame.addEventListener("pointermove", (event) => this.#move(event));
    frame.addEventListener("pointerup", (event) => this.#release(event));
    frame.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    addEventListener("resize", () => this.pan(0, 0));
  }

  /** The point `about`, by default the middle, stays where it is. */
  by(factor, about) {
    const box = this.frame.getBoundingClientRect();
    const [x, y] = about ? [about.clientX - box.left - box.width / 2, about.clientY - box.top - box.height / 2] : [0, 0];
    const scale = Math.min(Math.max(this.scale * factor, 1), MOST);
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.#x - x) * growth, (this.#y - y) * growth);
  }

  /** No edge of the picture comes further in than the window's. */
  pan(right, down) {
    const within = (shift, side) => {
      const slack = Math.max(this.picture[side] * this.scale - this.frame[side], 0) / 2;
      return Math.min(Math.max(shift, -slack), slack);
    };
    [this.#x, this.#y] = [within(this.#x + right, "offsetWidth"), within(this.#y + down, "offsetHeight")];
    this.picture.style.transform = `translate(${this.#x}px, ${this.#y}px) scale(${this.scale})`;
    this.frame.classList.toggle("zoomed", this.scale > 1);
  }

  #press(event) {
    if (event.button) return;
    this.frame.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event);
    this.#start = this.#pointers.size === 1 && this.scale === 1 && event.pointerType === "touch" ? event : null;
  }

  #move(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    const reach = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
    if (other) this.by(reach(event) / reach(before), other);
    else this.pan(event.clientX - before.clientX, event.clientY - before.clientY);
  }

  #release(event) {
    this.#pointers.delete(event.pointerId);
    const leftwards = this.#start ? this.#start.clientX - event.clientX : 0;
    if (Math.abs(leftwards) > SWIPE_PIXELS) this.swiped(Math.sign(leftwards));
  }
}
