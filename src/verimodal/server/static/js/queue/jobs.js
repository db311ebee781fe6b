// The uploads: the progress of those being scored, and the list of the finished ones.

import { request } from "../api.js";
import { button, byId, counted, element } from "../dom.js";
import { toast } from "../toast.js";

const rows = new Map();

export const isRunning = (job) => job.done < job.total;

export function showJobs({ jobs, paused }, onRemoved) {
  // A job that ends with something to say stays in sight until the page is loaded again.
  const isNew = (job) => Date.parse(job.created) > performance.timeOrigin;
  const inSight = (job) => isRunning(job) || (isNew(job) && job.warnings.length > 0);
  const finished = jobs.filter((job) => !inSight(job));
  const place = (list, some) => {
    const items = some.map((job) => row(job, paused, onRemoved));
    const same = items.length === list.children.length;
    if (!same || items.some((item, at) => item !== list.children[at]))
      list.replaceChildren(...items);
  };
  place(byId("running-jobs"), jobs.filter(inSight));
  place(byId("finished").lastElementChild, finished);
  byId("finished").hidden = !finished.length;
  byId("finished").firstElementChild.textContent = counted(finished.length, "upload");
}

/** A row is updated in place, so that its button keeps the keyboard's focus. */
function row(job, paused, onRemoved) {
  if (!rows.has(job.id)) rows.set(job.id, newRow(job, onRemoved));
  const item = rows.get(job.id);
  const [words, , bar, pause] = item.children;
  const state = isRunning(job)
    ? `scored ${job.done.toLocaleString("en")} of ${job.total.toLocaleString("en")}`
    : counted(job.total, "post");
  words.textContent = `${job.name}: ${state}${job.failed ? `, ${job.failed} not checked` : ""}`;
  Object.assign(bar, { max: job.total, value: job.done, hidden: !isRunning(job) });
  Object.assign(pause, { textContent: `Paused. ${paused}`, hidden: !(paused && isRunning(job)) });
  return item;
}

function newRow(job, onRemoved) {
  const remove = async () => {
    if (!confirm(`Remove the undecided posts of ${job.name}? Decisions are kept.`)) return;
    await request("DELETE", `/v1/jobs/${job.id}`).catch((error) => toast(error.message));
    onRemoved();
  };
  return element(
    "li",
    { className: "job" },
    element("span"),
    Object.assign(button("Remove", remove, "link"), { ariaLabel: `Remove ${job.name}` }),
    element("progress", { ariaLabel: `Scoring ${job.name}` }),
    element("p", { className: "warning" }),
    ...job.warnings.map((warning) => element("p", { className: "warning" }, warning)),
  );
}
