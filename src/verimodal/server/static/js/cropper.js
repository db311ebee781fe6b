// Choosing part of a picture, by dragging over it or by typing its four sides.

import { button, element } from "./dom.js";

const SIDES = ["Left", "Top", "Right", "Bottom"];
const WHOLE = [0, 0, 1, 1];

/** Gives the control, and `box()`: left, top, right and bottom as fractions. */
export function cropper(title, uri, initial) {
  let box = initial ?? WHOLE;
  const frame = element("div", { className: "crop-box" });
  const image = element("img", { src: uri, alt: "", draggable: false });
  const area = element("div", { className: "crop-area" }, image, frame);
  const inputs = SIDES.map(() =>
    element("input", { type: "number", min: 0, max: 100, step: "any", required: true }),
  );

  function draw() {
    const [left, top, right, bottom] = box;
    frame.style.inset = [top, 1 - right, 1 - bottom, left].map((v) => `${v * 100}%`).join(" ");
    inputs[2].setCustomValidity(right > left ? "" : "Right must be more than left.");
    inputs[3].setCustomValidity(bottom > top ? "" : "Bottom must be more than top.");
  }
  function set(chosen) {
    box = chosen;
    inputs.forEach((input, side) => (input.value = Math.round(box[side] * 1000) / 10));
    draw();
  }
  function place(event) {
    const { left, top, width, height } = area.getBoundingClientRect();
    const within = (value) => Math.min(1, Math.max(0, value));
    return [within((event.clientX - left) / width), within((event.clientY - top) / height)];
  }

  inputs.forEach((input, side) => {
    input.oninput = () => {
      box = box.with(side, input.value / 100);
      draw();
    };
  });
  area.onpointerdown = (start) => {
    const [x0, y0] = place(start);
    area.setPointerCapture(start.pointerId);
    area.onpointermove = (event) => {
      const [x1, y1] = place(event);
      if (Math.min(Math.abs(x1 - x0), Math.abs(y1 - y0)) < 0.02) return;
      set([Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)]);
    };
  };
  area.onlostpointercapture = () => (area.onpointermove = null);
  set(box);

  const labels = inputs.map((input, side) => element("label", {}, `${SIDES[side]} %`, input));
  const control = element(
    "fieldset",
    { className: "cropper" },
    element("legend", {}, title),
    element("p", { className: "muted" }, "Drag over the photograph, or type its sides."),
    area,
    element("div", { className: "fields" }, ...labels),
    button("Use the whole picture", () => set(WHOLE), "link"),
  );
  return { control, box: () => box };
}
