// Ticking pictures in a form: all at once, or a run of them with Shift.

for (const form of document.querySelectorAll("[data-picking]")) {
  const boxes = [...form.querySelectorAll(".pick input")];
  const all = form.querySelector("[data-pick-all]");
  let previous = null;

  const refresh = () => {
    const count = boxes.filter((box) => box.checked).length;
    form.querySelector("[data-picked]").textContent = count;
    all.checked = count === boxes.length;
    for (const button of form.querySelectorAll("[data-needs-picks]")) button.disabled = !count;
  };

  form.addEventListener("click", ({ target, shiftKey }) => {
    const position = boxes.indexOf(target);
    if (target === all) {
      for (const box of boxes) box.checked = all.checked;
    } else if (position >= 0) {
      const from = shiftKey ? (previous ?? position) : position;
      for (const box of boxes.slice(Math.min(from, position), Math.max(from, position) + 1)) box.checked = target.checked;
      previous = position;
    }
    refresh();
  });
  refresh();
}
