// Switches between the two views, and hands dropped or pasted files to the one on show.

import * as check from "./check.js";
import { byId } from "./dom.js";
import { onDroppedOrPasted } from "./files.js";
import * as queue from "./queue/view.js";

const views = { check, queue };
const current = () => (location.hash === "#queue" ? "queue" : "check");

function showCurrent() {
  for (const name of Object.keys(views)) {
    byId(name).hidden = name !== current();
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent =
      name === current() ? "page" : null;
  }
  document.title = `${byId(current()).ariaLabel} · verimodal`;
  scrollTo(0, 0);
  queue.refresh();
}

check.start({ onQueued: queue.refresh });
queue.start();
onDroppedOrPasted((files) => views[current()].receiveFiles(files));
addEventListener("hashchange", showCurrent);
showCurrent();
