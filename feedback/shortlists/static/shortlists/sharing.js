// Makes a link to a shortlist and shows its address, this once.

import { call, explain } from "../cbvir/api.js";

const dialog = document.getElementById("share");
const [form, made, address, problem] = ["form", ".made", "#address", "[role=alert]"].map((part) => dialog.querySelector(part));

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { days, label, download } = form.elements;
  event.submitter.disabled = true;
  try {
    const link = await call("POST", form.dataset.url, { days: days.valueAsNumber, label: label.value, allows_download: download.checked });
    [form.hidden, made.hidden, address.value] = [true, false, link.url];
    address.focus();
    address.select();
  } catch (error) {
    Object.assign(problem, { textContent: explain(error), hidden: false });
  }
  event.submitter.disabled = false;
});

made.querySelector("button").addEventListener("click", ({ currentTarget }) => {
  address.select();
  // `navigator.clipboard` needs TLS, which a library on a local network often lacks.
  if (document.execCommand("copy")) currentTarget.textContent = gettext("Copied");
});

dialog.addEventListener("close", () => !made.hidden && location.reload());
