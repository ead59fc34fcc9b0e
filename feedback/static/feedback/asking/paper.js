// A canvas to draw on with a pointer or the arrow keys, with undo.

const STEP = 14;
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Paper {
  #earlier = [];
  #at;

  /** `brush` gives the `colour` and `width` of the next stroke, and no colour erases. */
  constructor(dialog, brush, ground = "transparent") {
    const canvas = dialog.querySelector("canvas");
    Object.assign(this, { canvas, brush, ground, pen: canvas.getContext("2d", { willReadFrequently: true }) });
    this.#at = [canvas.width / 2, canvas.height / 2];
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#remember();
      this.#at = this.#pointOf(event);
      this.#drawTo(this.#at);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) this.#drawTo(this.#pointOf(event));
    });
    canvas.addEventListener("keydown", (event) => this.#press(event));
    dialog.querySelector("[data-undo]").addEventListener("click", () => {
      if (this.#earlier.length) this.pen.putImageData(this.#earlier.pop(), 0, 0);
    });
    dialog.querySelector("[data-clear]").addEventListener("click", () => {
      this.#remember();
      this.clear();
    });
    this.#moveTo(this.#at);
  }

  clear() {
    this.pen.reset();
    this.pen.fillStyle = this.ground;
    this.pen.fillRect(0, 0, this.canvas.width, this.canvas.height);
  }

  #remember() {
    this.#earlier = [...this.#earlier.slice(-30), this.pen.getImageData(0, 0, this.canvas.width, this.canvas.height)];
  }

  #pointOf(event) {
    const scale = this.canvas.width / this.canvas.clientWidth;
    return [event.offsetX * scale, event.offsetY * scale];
  }

  #press(event) {
    if (event.key === "Shift") this.#remember();
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    const sides = [this.canvas.width, this.canvas.height];
    const to = this.#at.map((from, n) => Math.min(Math.max(from + STEP * MOVES[event.key][n], 0), sides[n]));
    if (event.shiftKey) this.#drawTo(to);
    else this.#moveTo(to);
  }

  #moveTo([x, y]) {
    this.#at = [x, y];
    const { width, height, nextElementSibling: marker } = this.canvas;
    Object.assign(marker.style, { left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` });
  }

  #drawTo(point) {
    const { colour, width } = this.brush();
    Object.assign(this.pen, { strokeStyle: colour || "black", lineWidth: width, lineCap: "round" });
    this.pen.globalCompositeOperation = colour ? "source-over" : "destination-out";
    this.pen.beginPath();
    this.pen.moveTo(...this.#at);
    this.pen.lineTo(point[0] + 0.01, point[1]); // a line of no length leaves no dot
    this.pen.stroke();
    this.#moveTo(point);
  }
}
