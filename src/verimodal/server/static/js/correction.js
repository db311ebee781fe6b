// The dialog in which the text read from a screenshot, and the crop, are put right.

import { cropper } from "./cropper.js";
import { byId } from "./dom.js";

/** Resolves to {text, crops by picture index}, or to null if the user cancels. */
export function askCorrection(text, pictures) {
  const dialog = byId("correction");
  const field = byId("corrected-text");
  const croppers = pictures.map(({ index, uri, crop }) => {
    const title = pictures.length > 1 ? `picture ${index + 1}` : "the picture";
    return { index, ...cropper(`Part of ${title} to score`, uri, crop) };
  });
  field.value = text;
  byId("croppers").replaceChildren(...croppers.map(({ control }) => control));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const crops = Object.fromEntries(croppers.map(({ index, box }) => [index, box()]));
      resolve(dialog.returnValue ? { text: field.value, crops } : null);
    };
  });
}
