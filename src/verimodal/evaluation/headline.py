"""Which test posts the headline figure may rest on."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from verimodal.core.post import Label, Post
from verimodal.data.splits import Split
from verimodal.evaluation.groups import EVERYTHING, Ties
from verimodal.evaluation.results import Basis, LeftOut
from verimodal.matching.fingerprints import Overlap
from verimodal.matching.links import Links

Mask = NDArray[np.bool_]

_DESCRIPTIONS: dict[Basis, str] = {
    "new": "test posts that share no picture, text or event with training",
    "known_events": "test posts with new pictures and texts, from events known in training",
    "stock_content": "test posts that are new but for one text or picture common to both classes",
    "all": "all test posts of a random split",
    "none": "no posts",
}


@dataclass(frozen=True)
class Headline:
    basis: Basis
    included: Mask
    left_out: LeftOut

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self.basis]


def choose_headline(
    is_fake: Mask, scored: Mask, links: Links, overlap: Overlap, *, leaking: bool
) -> Headline:
    """The strictest set of posts that holds both classes, or else any post at all."""
    new_content = scored & ~overlap.picture & ~overlap.text
    candidates: dict[Basis, Mask] = (
        {"all": scored}
        if leaking
        else {"new": new_content & ~overlap.event, "known_events": new_content}
    )
    if not leaking and not new_content.any():
        candidates["stock_content"] = scored & _new_but_for_stock(is_fake, links, overlap)
    candidates = {basis: mask for basis, mask in candidates.items() if mask.any()}
    basis: Basis = max(
        candidates, key=lambda basis: len(np.unique(is_fake[candidates[basis]])), default="none"
    )
    included = candidates.get(basis, np.zeros_like(scored))
    out = scored & ~included
    left_out = LeftOut(
        total=int(out.sum()),
        picture=int((out & overlap.picture).sum()),
        text=int((out & overlap.text & ~overlap.picture).sum()),
        event=int((out & new_content).sum()),
    )
    return Headline(basis, included, left_out)


def overlap_in_splits(posts: Sequence[Post], links: Links, splits: Sequence[Split]) -> Overlap:
    """For every post, what it shares with the training and validation posts of the split that
    tests it. A post that no split tests overlaps nothing.
    """
    ties = Ties(posts, links)
    shared = {tie: np.zeros(len(posts), bool) for tie in EVERYTHING}
    fake_share = np.full(len(posts), np.nan)
    for split in splits:
        known = np.r_[split.train, split.validation]
        for tie in EVERYTHING:
            shared[tie][split.test] = ties.shared(split.test, known, (tie,))
        uses = Counter((c, posts[row].label) for row in known for c in set(links.pictures[row]))
        for row in split.test[shared["picture"][split.test]]:
            clusters = set(links.pictures[row])
            fakes, reals = (sum(uses[c, label] for c in clusters) for label in get_args(Label))
            fake_share[row] = fakes / (fakes + reals)
    return Overlap(shared["picture"], shared["text"], shared["event"], fake_share)


def _new_but_for_stock(is_fake: Mask, links: Links, overlap: Overlap) -> Mask:
    """A caption or picture on most posts of both classes cannot have given their labels away."""
    has_picture = np.array([bool(clusters) for clusters in links.pictures], bool)
    new_picture, new_text = has_picture & ~overlap.picture, (links.texts >= 0) & ~overlap.text
    stock_text, stock_picture = (
        _stock(keys, is_fake) for keys in (links.texts.tolist(), links.pictures)
    )
    return np.asarray((stock_text & new_picture) | (stock_picture & new_text), bool)


def _stock(keys: Sequence[Hashable], is_fake: Mask) -> Mask:
    commonest = max(Counter(keys).items(), key=lambda item: item[1], default=(None, 0))[0]
    carries = np.array([key == commonest for key in keys], bool)
    on_most = all(2 * carries[members].sum() > members.sum() for members in (is_fake, ~is_fake))
    return carries if on_most else np.zeros_like(carries)
