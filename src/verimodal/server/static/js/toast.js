// Short notices, for the eye and for screen readers.

import { byId } from "./dom.js";

let timer;

export const announce = (message) => (byId("announcer").textContent = message);

export function toast(message, { undoable = false } = {}) {
  const box = byId("toast");
  box.firstElementChild.textContent = announce(message);
  byId("undo").hidden = !undoable;
  box.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => (box.hidden = true), 8000);
}
