// Sending a pile of pictures, or a table with its pictures, to the queue.

import { limits, megabytes, request, requireRoom } from "../api.js";
import { byId } from "../dom.js";
import { onChosen } from "../files.js";

const TABLE = /\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx)(\.gz)?$/i;

export async function startUploads(receive) {
  onChosen(byId("choose-files"), byId("queue-files"), receive);
  onChosen(byId("choose-folder"), byId("queue-folder"), receive);
  byId("table-form").onsubmit = (event) => event.preventDefault();
  const { files_per_job: files, job_bytes: bytes } = await limits();
  byId("upload-limits").textContent =
    `One upload takes up to ${files.toLocaleString("en")} files and ${megabytes(bytes)}.`;
}

/** A failure stays on the page with a button that sends the same files again. */
export async function upload(files, onSent) {
  const problem = byId("upload-problem");
  const bar = byId("uploading");
  problem.hidden = true;
  bar.hidden = false;
  try {
    await requireRoom(
      files.map(({ file }) => file),
      "job_bytes",
    );
    const onProgress = (share) => (bar.control.value = share);
    await request("POST", "/v1/jobs", { body: jobForm(files), onProgress });
    await onSent();
  } catch (error) {
    problem.firstElementChild.textContent = error.message;
    problem.lastElementChild.onclick = () => upload(files, onSent);
    problem.hidden = false;
    // The reader's messages name the command line's options, which these fields stand for.
    if (/--(column|encoding|sheet)/.test(error.message)) byId("table-options").open = true;
  }
  bar.hidden = true;
}

function jobForm(files) {
  const tables = files.filter(({ path }) => TABLE.test(path)).map(({ path }) => path);
  if (tables.length > 1) {
    throw new Error(`Add one table at a time: there are ${tables[0]} and ${tables[1]}.`);
  }
  const body = new FormData();
  for (const { file, path } of files) body.append(TABLE.test(path) ? "table" : "image", file, path);
  const { text_only: textOnly, ...options } = Object.fromEntries(new FormData(byId("table-form")));
  for (const [name, value] of Object.entries(options).filter(([, value]) => value.trim())) {
    if (["text", "image", "id"].includes(name)) body.append("column", `${name}=${value}`);
    else body.append(name, value);
  }
  if (textOnly) body.append("column", "image=");
  return body;
}
