// The view that checks one post.

import { request, requireRoom } from "./api.js";
import { attach, attachments, detach } from "./attachments.js";
import { byId, showProblem } from "./dom.js";
import { EvidencePanel } from "./evidence.js";
import { onChosen } from "./files.js";
import { toast } from "./toast.js";

const form = byId("post-form");
const text = byId("post-text");
const panel = new EvidencePanel(byId("check-evidence"));

export function receiveFiles(files) {
  showProblem(byId("post-problem"), null);
  files.forEach(({ file }) => attach(file));
}

export function start({ onQueued }) {
  onChosen(byId("choose-pictures"), byId("post-files"), receiveFiles);
  text.oninput = () => showProblem(byId("post-problem"), null);
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    if (text.value.trim() || attachments.length) check(onQueued);
    else showProblem(byId("post-problem"), "Give a text, a picture, or both.");
  };
  form.onreset = () => {
    [...attachments].forEach(detach);
    panel.clear();
    showProblem(byId("post-problem"), null);
    byId("check-intro").hidden = false;
    text.focus();
  };
}

async function check(onQueued) {
  // The buttons under a result act on the post as it was checked, whatever is typed since.
  const pictures = [...attachments];
  const body = new FormData();
  body.append("text", text.value);
  for (const { file, crop } of pictures) {
    body.append("image", file);
    body.append("crop", crop?.join(",") ?? "auto");
  }
  byId("check-intro").hidden = true;
  const shown = panel.show({
    async evidence(signal) {
      await requireRoom(body.getAll("image"), "post_bytes");
      return request("POST", "/desk/evidence", { body, as: "document", signal });
    },
    report: () => request("POST", "/v1/report", { body, as: "blob" }),
    correct(correction) {
      text.value = correction.text;
      pictures.forEach((picture, index) => (picture.crop = correction.crops[index]));
      form.requestSubmit();
    },
    actions: {
      async "Add to the queue"() {
        await request("POST", "/v1/queue", { body });
        toast("Added to the queue, where you can decide it.");
        onQueued();
      },
    },
  });
  byId("check-evidence").scrollIntoView({ block: "nearest" });
  const heading = await shown;
  if (document.activeElement !== text) heading.focus();
}
