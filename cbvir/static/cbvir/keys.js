// One key presses the control that names it in `data-key`, or puts the cursor in it. A page's own keys come first.

const OVERLAYS = "dialog[open], :popover-open";

const isTyping = (event) => event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select");
export const isChord = (event) => event.ctrlKey || event.metaKey || event.altKey;
export const isForPage = (event) => !isTyping(event) && !isChord(event) && !document.querySelector(OVERLAYS);

addEventListener("keydown", (event) => {
  const overlay = document.querySelector(OVERLAYS);
  if (isTyping(event) && event.key === "Escape" && !overlay) event.target.blur();
  if (event.defaultPrevented || isTyping(event) || isChord(event) || event.repeat) return;
  const controls = [...(overlay ?? document).querySelectorAll("[data-key]")];
  // The selection's bar comes last in the page, so it has its keys while it shows.
  const control = controls.findLast((one) => one.dataset.key.split(" ").includes(event.key.toLowerCase()) && !one.closest("[hidden]"));
  if (!control) return;
  event.preventDefault();
  if (control.matches("input")) {
    control.focus();
    control.select();
  } else {
    control.click();
  }
});
