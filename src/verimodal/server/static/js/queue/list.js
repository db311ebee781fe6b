// The ranked list: one card for each picture, one row for each claim made with it.

import { button, byId, counted, element } from "../dom.js";
import { MOST } from "./source.js";

const VERDICTS = { likely_fake: ["Likely fake", "fake"], likely_real: ["Likely real", "real"] };

const list = byId("folds");
let thumbnails = new Map();

export const titleOf = (claim) => claim.text.trim() || claim.post_id;

export const pictureUrl = (claim, side) =>
  `/v1/queue/${claim.id}/pictures/${claim.picture}?side=${side}`;

export function showFolds(page, { onChoose, onOpenFold, onMore }) {
  const hadFocus = list.contains(document.activeElement);
  const earlier = thumbnails;
  thumbnails = new Map();
  const cards = page.folds.map((fold) => {
    const hidden = fold.total - fold.claims.length;
    return element(
      "div",
      { className: "fold" },
      thumbnail(fold, earlier),
      element(
        "div",
        {},
        fold.total > 1 && element("p", { className: "muted" }, `${fold.total} claims, one picture`),
        ...fold.claims.map((claim) => claimRow(claim, onChoose)),
        hidden > 0 &&
          button(`Show ${counted(hidden, "more claim")}`, () => onOpenFold(fold), "link"),
      ),
    );
  });
  const remark = (words) => element("p", { className: "muted" }, words);
  if (page.total > cards.length) {
    cards.push(cards.length < MOST ? button("Show more", onMore) : remark("Filter to see more."));
  }
  if (!cards.length) cards.push(remark("No posts to show."));
  list.replaceChildren(...cards);
  return hadFocus;
}

/** Only the chosen row is a tab stop: the arrow keys move among the rest. */
export function markChosen(id, { reveal, focus }) {
  const rows = [...list.querySelectorAll(".claim")];
  const chosen = rows.find((row) => row.value === id);
  for (const row of rows) {
    row.ariaCurrent = String(row === chosen);
    row.tabIndex = row === (chosen ?? rows[0]) ? 0 : -1;
  }
  if (reveal) chosen?.scrollIntoView({ block: "nearest" });
  if (focus) (chosen ?? rows[0])?.focus({ preventScroll: true });
}

/** Pictures are never cached by the browser, so their elements are kept across redraws. */
function thumbnail(fold, earlier) {
  const [claim] = fold.claims;
  if (claim.picture === null) return null;
  const image =
    earlier.get(fold.id) ??
    element("img", {
      loading: "lazy",
      src: pictureUrl(claim, 192),
      alt: "",
      className: "small-picture",
    });
  thumbnails.set(fold.id, image);
  return image;
}

function claimRow(claim, onChoose) {
  const tag = (words, kind = "") => element("span", { className: `tag ${kind}` }, words);
  const label = claim.decision?.label;
  const row = button(null, () => onChoose(claim), "claim");
  row.value = claim.id;
  row.append(
    element("span", { className: "claim-text", dir: "auto" }, titleOf(claim)),
    element(
      "span",
      { className: "claim-facts" },
      claim.error ? tag("Not checked", "flagged") : element("span", {}, risk(claim.p_fake)),
      label
        ? tag(`Judged ${label}`, label)
        : claim.verdict in VERDICTS && tag(...VERDICTS[claim.verdict]),
      claim.seen_before && tag("Seen before", "flagged"),
      claim.copies > 1 && tag(`${claim.copies} copies`),
    ),
  );
  return row;
}

function risk(probability) {
  const share = Math.round(probability * 100);
  return `Risk ${share < 1 ? "under 1" : share > 99 ? "over 99" : share}%`;
}
