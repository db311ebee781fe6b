// The pictures of the post being written. Previews come from the server, which reads formats
// that a browser cannot, and so a bad file is pointed out as soon as it is added.

import { request, requireRoom } from "./api.js";
import { button, byId, element } from "./dom.js";

export const attachments = [];

export function attach(file) {
  const thumbnail = element("div", { className: "small-picture" });
  const remove = button(
    "Remove",
    () => {
      detach(attachment);
      byId("choose-pictures").focus();
    },
    "link",
  );
  remove.ariaLabel = `Remove ${file.name}`;
  const row = element("li", {}, thumbnail, element("bdi", {}, file.name), remove);
  const attachment = { file, row, crop: null };
  attachments.push(attachment);
  byId("post-pictures").append(row);
  preview(file).then(
    (image) => thumbnail.replaceWith(image),
    (error) => row.append(element("p", { className: "problem", role: "alert" }, error.message)),
  );
}

export function detach(attachment) {
  attachments.splice(attachments.indexOf(attachment), 1);
  attachment.row.remove();
}

async function preview(file) {
  await requireRoom([file], "picture_bytes");
  const body = new FormData();
  body.append("image", file);
  const src = URL.createObjectURL(await request("POST", "/desk/preview", { body, as: "blob" }));
  const onload = () => URL.revokeObjectURL(src);
  return element("img", { src, alt: "", className: "small-picture", onload });
}
