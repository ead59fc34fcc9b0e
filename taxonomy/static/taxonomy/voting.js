// Confirming or disputing a picture's category in the viewer. Pressing a button again takes the vote back.

import { call, insist } from "../cbvir/api.js";

for (const row of document.querySelectorAll(".voting")) {
  const buttons = [...row.querySelectorAll("button")];
  const show = (mark) => buttons.forEach((button) => (button.ariaPressed = button.value === mark));
  for (const button of buttons) {
    button.addEventListener("click", async () => {
      const before = buttons.find((one) => one.ariaPressed === "true")?.value;
      const mark = button.value === before ? null : button.value;
      show(mark);
      if (!(await insist(() => (mark ? call("PUT", row.dataset.url, { mark }) : call("DELETE", row.dataset.url))))) show(before);
    });
  }
}
