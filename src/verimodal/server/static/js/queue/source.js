// The part of the queue that is on show: the filters, and keeping it fresh while jobs run.

import { request } from "../api.js";
import { byId, showProblem } from "../dom.js";
import { isRunning } from "./jobs.js";

const PAGE = 50;
export const MOST = 1000;
const POLL_MILLISECONDS = 1000;

export class QueueSource {
  #onLoaded;
  #fold = null;
  #limit = PAGE;
  #timer;
  #latest = Promise.resolve();

  constructor(onLoaded) {
    this.#onLoaded = onLoaded;
  }

  get fold() {
    return this.#fold;
  }

  /** After a change of filters. With `fold`, only the claims on that picture. */
  restart(fold = null) {
    [this.#fold, this.#limit] = [fold, PAGE];
    return this.refresh();
  }

  more() {
    this.#limit = Math.min(this.#limit + PAGE, MOST);
    return this.refresh();
  }

  /** Loads run one after another, so an old answer never replaces a newer one. */
  refresh() {
    return (this.#latest = this.#latest.then(() => this.#load()));
  }

  async #load() {
    clearTimeout(this.#timer);
    const query = new URLSearchParams([...new FormData(byId("filters"))].filter(([, v]) => v));
    query.set("limit", this.#limit);
    if (this.#fold) query.set("fold", this.#fold);
    if (this.#fold) query.set("per_fold", MOST);
    let again = true;
    try {
      // Jobs first: if they are finished, the page that follows is complete.
      const jobs = await request("GET", "/v1/jobs");
      const page = await request("GET", `/v1/queue?${query}`);
      again = jobs.jobs.some(isRunning);
      showProblem(byId("queue-problem"), null);
      this.#onLoaded(page, jobs);
    } catch (error) {
      showProblem(byId("queue-problem"), error.message);
    }
    if (again) this.#timer = setTimeout(() => this.refresh(), POLL_MILLISECONDS);
  }
}
