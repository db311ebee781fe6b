// The chosen claim: its evidence, and the state of the decision bar.

import { request } from "../api.js";
import { byId, element } from "../dom.js";
import { EvidencePanel } from "../evidence.js";
import { pictureUrl } from "./list.js";

// Someone who holds a key down to run through the list should not start a check on every row.
const SETTLE_MILLISECONDS = 150;

const panel = new EvidencePanel(byId("claim-evidence"));

export function showClaim(claim, onCorrected) {
  byId("review-empty").hidden = true;
  byId("decision").hidden = false;
  byId("note").value = claim.decision?.note ?? "";
  showDecision(claim.decision);
  const post = {
    preview: [
      claim.text && element("blockquote", { dir: "auto" }, claim.text),
      claim.picture !== null &&
        element("img", { src: pictureUrl(claim, 800), alt: "", className: "thumbnail" }),
    ],
    async evidence(signal) {
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MILLISECONDS));
      return request("GET", `/desk/evidence/${claim.id}`, { as: "document", signal });
    },
    report: () => request("GET", `/v1/queue/${claim.id}/report`, { as: "blob" }),
    async correct(body) {
      await request("PUT", `/v1/queue/${claim.id}/correction`, { body });
      panel.show({ ...post, preview: undefined });
      onCorrected();
    },
  };
  panel.show(post);
}

export function showDecision(decision) {
  for (const choice of byId("decision").querySelectorAll("button")) {
    if (choice.value) choice.ariaPressed = String(choice.value === decision?.label);
    else choice.hidden = !decision;
  }
}

export function showNoClaim(title, advice) {
  panel.clear();
  const empty = byId("review-empty");
  [empty.firstElementChild.textContent, empty.lastElementChild.textContent] = [title, advice];
  empty.hidden = false;
  byId("decision").hidden = true;
}
