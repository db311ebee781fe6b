// The chosen claim: its evidence, and the state of the decision bar.

import { request } from "../api.js";
import { byId, element } from "../dom.js";
import { EvidencePanel } from "../evidence.js";
import { pictureUrl, titleOf } from "./list.js";

// Someone who holds a key down to run through the list should not start a check on every row.
const SETTLE_MILLISECONDS = 150;

const panel = new EvidencePanel(byId("claim-evidence"));

export function showClaim(claim, onCorrected) {
  byId("review-empty").hidden = true;
  byId("decision").hidden = false;
  byId("note").value = claim.decision?.note ?? "";
  showDecision(claim.decision);
  const picture = (side, className) =>
    claim.picture !== null && element("img", { src: pictureUrl(claim, side), alt: "", className });
  const words = element("span", { className: "claim-text", dir: "auto" }, titleOf(claim));
  byId("subject").replaceChildren(...[picture(192, "small-picture"), words].filter(Boolean));
  const post = {
    preview: [picture(800, "thumbnail")],
    async evidence(signal) {
      await new Promise((resolve) => setTimeout(resolve, SETTLE_MILLISECONDS));
      return request("GET", `/desk/evidence/${claim.id}`, { as: "document", signal });
    },
    report: () => request("GET", `/v1/queue/${claim.id}/report`, { as: "blob" }),
    async correct(body) {
      await request("PUT", `/v1/queue/${claim.id}/correction`, { body });
      showClaim({ ...claim, text: body.text }, onCorrected);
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
