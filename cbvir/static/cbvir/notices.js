// Short messages at the foot of the window. An error stays until it is put right or closed.

const SHOWN_MS = 6000;
const shown = new Map();

/** A message replaces the last one with its `key`. `link` is `{text, url}`. */
export function notify(sentence, { key = "done", isError = false, link } = {}) {
  if (isError && shown.get(key)?.firstElementChild.textContent === sentence) return;
  dismiss(key);
  const toast = document.getElementById("toast").content.firstElementChild.cloneNode(true);
  const [text, anchor, close] = toast.children;
  text.textContent = sentence;
  if (link) Object.assign(anchor, { textContent: link.text, href: link.url, hidden: false });
  if (isError) toast.role = "alert";
  else setTimeout(() => toast.remove(), SHOWN_MS);
  close.addEventListener("click", () => dismiss(key));
  document.getElementById("toasts").append(toast);
  shown.set(key, toast);
}

export function dismiss(key) {
  shown.get(key)?.remove();
  shown.delete(key);
}
