// Reverse image search by way of the clipboard: the user does the sending, or nobody does.

import { button, element } from "./dom.js";
import { toast } from "./toast.js";

const ENGINES = {
  "Google Lens": "https://lens.google.com/",
  TinEye: "https://tineye.com/",
  Yandex: "https://yandex.com/images/",
};

export function webSearch({ uri, crop }) {
  const links = Object.entries(ENGINES).map(([name, href]) =>
    element("a", { href, target: "_blank", rel: "noopener noreferrer" }, name),
  );
  return element(
    "div",
    { className: "web-search" },
    button("Copy picture", () => copy(uri, crop)),
    "and paste it into",
    ...links,
    element("p", { className: "muted" }, "The picture goes nowhere unless you paste it there."),
  );
}

async function copy(uri, crop) {
  try {
    await navigator.clipboard.write([new ClipboardItem({ "image/png": asPng(uri, crop) })]);
    toast("Picture copied, without its metadata.");
  } catch {
    toast("The browser refused to copy. It allows this only at localhost or over HTTPS.");
  }
}

async function asPng(src, crop) {
  const image = element("img", { src });
  await image.decode();
  const [left, top, right, bottom] = crop ?? [0, 0, 1, 1];
  const { naturalWidth: width, naturalHeight: height } = image;
  const canvas = new OffscreenCanvas(
    Math.ceil((right - left) * width),
    Math.ceil((bottom - top) * height),
  );
  canvas.getContext("2d").drawImage(image, -Math.round(left * width), -Math.round(top * height));
  return canvas.convertToBlob();
}
