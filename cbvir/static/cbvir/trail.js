// Tells the viewer which page it was opened from, so that it steps through that page's pictures and closes onto it.

const KEY = "trail";

/** `links` are the addresses to step through. With none, the viewer keeps the neighbours that the server gave it. */
export const handOn = (to, links) => sessionStorage.setItem(KEY, JSON.stringify({ to, links }));

/** The `links` that were handed on to this page, or null if it was reached some other way. */
export function takeTrail() {
  const handed = JSON.parse(sessionStorage.getItem(KEY));
  sessionStorage.removeItem(KEY);
  if (handed?.to === location.href) history.replaceState({ links: handed.links }, "");
  return history.state?.links ?? null;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-viewer]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const onPage = link.closest("[data-endless]") ? [] : document.querySelectorAll("a[data-viewer]");
  handOn(link.href, [...new Set([...onPage].map((one) => one.href))]);
});
