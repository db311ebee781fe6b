// A panel that loads the evidence on one post, and shows the wait or the failure meanwhile.
// The server renders the evidence from the report's templates; this adds what needs a script.

import { askCorrection } from "./correction.js";
import { button, download, element } from "./dom.js";
import { announce, toast } from "./toast.js";
import { webSearch } from "./web-search.js";
import { improveZoom } from "./zoom.js";

export class EvidencePanel {
  #place;
  #loading = new AbortController();

  constructor(place) {
    this.#place = place;
  }

  clear() {
    this.#loading.abort();
    this.#place.replaceChildren();
  }

  /**
   * `post` has `evidence(signal)`, `report()` and `correct(correction)`, and may have further
   * `actions` and a `preview` for the wait. Resolves to the heading of what is shown.
   */
  async show(post) {
    this.clear();
    this.#loading = new AbortController();
    this.#place.replaceChildren(waiting(post.preview));
    try {
      const page = await post.evidence(this.#loading.signal);
      this.#place.replaceChildren(withTools(page.querySelector(".evidence"), post));
    } catch (error) {
      this.#place.replaceChildren(failure(error.message, () => this.show(post)));
    }
    const heading = this.#place.querySelector("h2");
    announce(heading.textContent);
    return heading;
  }
}

function waiting(preview = [0, 1, 2].map(() => element("div", { className: "bar" }))) {
  const words = element("p", {}, announce("Gathering the evidence…"));
  return element("div", { className: "card loading", ariaBusy: "true" }, words, ...preview);
}

function failure(message, retry) {
  return element(
    "div",
    { className: "card failure" },
    element("h2", { tabIndex: -1 }, "The post could not be checked"),
    element("p", { role: "alert" }, message),
    element("div", { className: "actions" }, button("Try again", retry)),
  );
}

function withTools(evidence, post) {
  const pictures = [...evidence.querySelectorAll(".picture")].map((section) => {
    const { picture: index, crop } = section.dataset;
    const picture = {
      index: Number(index),
      uri: section.querySelector("image").getAttribute("href"),
      crop: crop ? crop.split(",").map(Number) : null,
    };
    const viewer = section.querySelector(".viewer");
    improveZoom(viewer);
    viewer.after(webSearch(picture));
    return picture;
  });
  const text = evidence.querySelector("blockquote")?.textContent ?? "";
  const actions = {
    ...post.actions,
    "Correct text or crop": async () => {
      const correction = await askCorrection(text, pictures);
      if (correction) await post.correct(correction);
    },
    "Download report": async () => download(await post.report(), "verimodal-report.html"),
  };
  const buttons = Object.entries(actions).map(([label, act]) => patientButton(label, act));
  evidence.querySelector(".verdict").after(element("div", { className: "actions" }, ...buttons));
  return evidence;
}

function patientButton(label, act) {
  // Not `disabled`, which would throw the keyboard's focus off the button.
  const made = button(label, async () => {
    if (made.ariaDisabled) return;
    made.ariaDisabled = "true";
    await act().catch((error) => toast(error.message));
    made.ariaDisabled = null;
  });
  return made;
}
