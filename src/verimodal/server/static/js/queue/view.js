// The queue view: which claim is chosen, and where the choice goes after a move or a decision.

import { byId, counted } from "../dom.js";
import { toast } from "../toast.js";
import * as decisions from "./decisions.js";
import { isRunning, showJobs } from "./jobs.js";
import { bindKeys } from "./keys.js";
import { markChosen, showFolds } from "./list.js";
import { showClaim, showDecision, showNoClaim } from "./review.js";
import { QueueSource } from "./source.js";
import { startUploads, upload } from "./upload.js";

const view = byId("queue");
const source = new QueueSource(show);
let claims = [];
let chosen = null;
let deciding = false;

export const refresh = () => source.refresh();
export const receiveFiles = (files) => upload(files, refresh);

export function start() {
  startUploads(receiveFiles);
  bindKeys({ move, decide, undo, leaveField });
  byId("filters").oninput = () => restart(source.fold);
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("all-pictures").onclick = () => restart(null);
  byId("undo").onclick = undo;
  byId("back-to-list").onclick = () => {
    view.classList.remove("reviewing");
    markChosen(chosen?.id, { reveal: true, focus: true });
  };
  for (const choice of byId("decision").querySelectorAll("button")) {
    choice.onclick = () => decide(choice.value);
  }
  byId("decision").onsubmit = (event) => {
    event.preventDefault();
    leaveField();
    if (chosen.decision) decide(chosen.decision.label);
  };
}

function leaveField() {
  document.activeElement.blur();
  markChosen(chosen?.id, { focus: true });
}

async function restart(fold) {
  await source.restart(fold);
  if (!claims.some(({ id }) => id === chosen?.id)) await chooseAfresh();
}

function chooseAfresh() {
  chosen = null;
  return refresh();
}

function show(page, jobs) {
  const { open, fake, real, unclear } = page.counts;
  const running = jobs.jobs.some(isRunning);
  claims = page.folds.flatMap((fold) => fold.claims);
  view.classList.toggle("is-empty", !(open + fake + real + unclear || jobs.jobs.length));
  Object.assign(byId("open-count"), { textContent: open.toLocaleString("en"), hidden: !open });
  byId("export").textContent = `Export ${counted(fake + real, "decision")} for training`;
  byId("export").hidden = !(fake + real);
  byId("all-pictures").hidden = !source.fold;
  showJobs(jobs, chooseAfresh);
  const hadFocus = showFolds(page, {
    onChoose: (claim) => {
      view.classList.add("reviewing");
      choose(claim);
    },
    onOpenFold: (fold) => restart(fold.id),
    onMore: () => source.more(),
  });
  markChosen(chosen?.id, { focus: hadFocus });

  if (chosen || view.hidden) return;
  if (running)
    showNoClaim("Scoring…", "The list fills and sorts itself. You can start on any post.");
  else if (claims.length) choose(claims[0]);
  else if (open) showNoClaim("No post passes these filters", "Widen them to see the rest.");
  else showNoClaim("Nothing left to review", "Add more posts, or look over the decided ones.");
}

function choose(claim) {
  chosen = claim;
  const focus = byId("folds").contains(document.activeElement);
  markChosen(claim.id, { reveal: true, focus });
  showClaim(claim, refresh);
  if (view.classList.contains("reviewing")) scrollTo(0, 0);
}

const place = () => claims.findIndex(({ id }) => id === chosen?.id);

async function move(step) {
  if (step > 0 && place() === claims.length - 1) await source.more();
  const next = claims[Math.max(0, place() + step)];
  if (!next || next.id === chosen?.id) return;
  choose(next);
  markChosen(next.id, { focus: true });
  scrollTo(0, 0);
}

/** One at a time: a second key press must not land on a post that the user has not seen. */
async function exclusively(change) {
  if (deciding) return;
  deciding = true;
  byId("decision").ariaBusy = "true";
  await change().catch((error) => toast(error.message));
  byId("decision").ariaBusy = null;
  deciding = false;
}

function decide(label) {
  return exclusively(async () => {
    if (!chosen) return;
    const [claim, at] = [chosen, place()];
    const following = claims.slice(at + 1).map(({ id }) => id);
    const decided = await decisions.decide(
      claim,
      label ? { label, note: byId("note").value } : null,
    );
    await refresh();
    if (chosen?.id !== claim.id) return;
    chosen = decided;
    showDecision(decided.decision);
    // A first decision moves on. A changed one stays, unless the filter now hides it.
    if (claim.decision && place() >= 0) return;
    const next = claims.find(({ id }) => following.includes(id));
    if (next) choose(next);
    else if (place() < 0) await chooseAfresh();
    scrollTo(0, 0);
  });
}

function undo() {
  return exclusively(async () => {
    const restored = await decisions.undo();
    if (!restored) return;
    chosen = restored;
    await refresh();
    choose(restored);
  });
}
