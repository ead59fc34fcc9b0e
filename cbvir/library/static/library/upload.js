// Sends files one to a request, so that each has its own progress and a failure costs only itself.
import { csrfToken } from "../cbvir/api.js";

const AT_ONCE = 2;
const TONES = { added: "success", duplicate: "warning", refused: "error" };

const form = document.querySelector("#upload");
const queue = [];
const counts = { waiting: 0, added: 0, duplicate: 0, refused: 0 };
let running = 0;

function show(job, status, reason = "") {
  if (job.status) counts[job.status] -= 1;
  counts[(job.status = status)] += 1;
  Object.assign(job.row.querySelector(".chip"), { className: `chip ${TONES[status] ?? ""}`, textContent: form.dataset[status] });
  job.row.querySelector(".reason").textContent = reason;
  job.row.querySelector("progress").hidden = true;
  job.row.querySelector("[data-retry]").hidden = status !== "refused";
  job.row.querySelector("[data-keep]").hidden = status !== "duplicate";

  const summary = document.querySelector("#summary");
  const done = counts.added + counts.duplicate + counts.refused;
  summary.hidden = false;
  Object.assign(summary.querySelector("progress"), { max: done + counts.waiting, value: done });
  summary.querySelector("p").textContent = Object.entries(counts)
    .filter(([, count]) => count)
    .map(([name, count]) => `${form.dataset[name]}: ${count.toLocaleString()}`)
    .join(" · ");
}

/** Resolves to the file's outcome. `fetch` cannot tell how much has been sent. */
function send(job) {
  const body = new FormData();
  body.append("file", job.file);
  body.append("collection", job.collection);
  body.append("keep_duplicates", job.keep);
  const bar = Object.assign(job.row.querySelector("progress"), { hidden: false });
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "json";
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
  return new Promise((resolve) => {
    request.onloadend = () => {
      const reason = request.response?.error?.message.replace(`${job.file.name}: `, "") ?? form.dataset.unreachable;
      resolve(request.response?.results?.[0] ?? { status: "refused", reason });
    };
    request.send(body);
  });
}

async function work() {
  running += 1;
  while (queue.length) {
    const job = queue.shift();
    const { status, reason, image } = await send(job);
    show(job, status, status === "duplicate" ? image.path : reason);
    if (image) {
      job.row.querySelector("a").href = image.page;
      Object.assign(job.row.querySelector("img"), { loading: "lazy", src: image.thumbnail, hidden: false });
    }
  }
  running -= 1;
}

function enqueue(job) {
  if (job.file.size > Number(form.dataset.mostBytes)) return show(job, "refused", form.dataset.tooLarge);
  show(job, "waiting");
  queue.push(job);
  if (running < AT_ONCE) work();
}

function add(file, collection) {
  const row = document.querySelector("#file").content.firstElementChild.cloneNode(true);
  const job = { file, collection, row, keep: false };
  row.querySelector("a").textContent = file.name;
  row.querySelector("[data-retry]").onclick = () => enqueue(job);
  row.querySelector("[data-keep]").onclick = () => enqueue(Object.assign(job, { keep: true }));
  document.querySelector("#files").append(row);
  enqueue(job);
}

async function* filesIn(entry) {
  if (entry.name.startsWith(".")) return;
  if (entry.isFile) return yield await new Promise((...settle) => entry.file(...settle));
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    for (const inner of batch) yield* filesIn(inner);
  }
}

const chosenCollection = () => form.elements.collection?.value ?? "";

if (form) {
  const input = form.querySelector("[type=file]");
  input.addEventListener("click", (event) => form.reportValidity() || event.preventDefault());
  input.addEventListener("change", () => {
    for (const file of input.files) add(file, chosenCollection());
    input.value = "";
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  addEventListener("dragleave", () => form.classList.remove("over"));
  addEventListener("drop", async (event) => {
    event.preventDefault();
    form.classList.remove("over");
    if (!form.reportValidity()) return;
    // The items can be read only before the first `await`.
    const dropped = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    const collection = chosenCollection();
    for (const [entry, file] of dropped) {
      if (entry?.isDirectory) for await (const inner of filesIn(entry)) add(inner, collection);
      else if (file) add(file, collection);
    }
  });
  addEventListener("beforeunload", (event) => running && event.preventDefault());
}
