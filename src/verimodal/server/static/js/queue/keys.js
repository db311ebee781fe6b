// The queue's single-key shortcuts. They rest while the user types or a dialog is open.

import { byId } from "../dom.js";

export function bindKeys({ move, decide, undo, leaveField }) {
  const anywhere = {
    j: () => move(1),
    k: () => move(-1),
    f: () => decide("fake"),
    r: () => decide("real"),
    u: () => decide("unclear"),
    z: undo,
    n: () => byId("note").focus(),
    "/": () => byId("filters").elements.search.focus(),
  };
  // Elsewhere the arrows scroll the evidence and switch its overlays.
  const inList = { arrowdown: anywhere.j, arrowup: anywhere.k };

  document.addEventListener("keydown", (event) => {
    if (byId("queue").hidden || byId("correction").open) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("textarea, select, input:not([type=radio])")) {
      if (event.key === "Escape") leaveField();
      return;
    }
    const key = event.key.toLowerCase();
    const act = anywhere[key] ?? (byId("folds").contains(event.target) && inList[key]);
    if (!act) return;
    event.preventDefault();
    // A key that is held down may move, but must not decide one post after another.
    if (!event.repeat || act === anywhere.j || act === anywhere.k) act();
  });
}
