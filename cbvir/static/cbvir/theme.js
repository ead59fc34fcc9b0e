// A classic script in the head, so that the chosen theme and the viewer's layout are set before the first paint.
document.documentElement.dataset.theme = localStorage.theme ?? "";

addEventListener("click", (event) => {
  if (!event.target.closest("[data-switch-theme]")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = localStorage.theme;
});

document.documentElement.dataset.details = localStorage.details ?? "shown";
