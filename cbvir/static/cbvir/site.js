// What every page has.

import "./failures.js";
import "./keys.js";
import "./tiles.js";
import "./trail.js";

// Keys that are pressed in the help sheet are not for the page behind it.
document.getElementById("help")?.addEventListener("keydown", (event) => {
  if (!event.currentTarget.open) return; // the focus lingers in it for a moment
  event.stopPropagation();
  if (event.key === "?") event.currentTarget.close();
});

addEventListener("click", ({ target }) => {
  document.getElementById(target.closest("[data-dialog]")?.dataset.dialog)?.showModal();
  target.closest("[data-dismiss]")?.closest("dialog").close();
});

const [menu, here] = [document.getElementById("menu"), document.querySelector("#menu [aria-current=page]")];
if (here && here.offsetTop + here.offsetHeight > menu.clientHeight) menu.scrollTop = here.offsetTop;
