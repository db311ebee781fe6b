"""How well the label follows from facts that say nothing about a post's truth."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verimodal.core import metrics
from verimodal.core.metrics import chance_spread
from verimodal.core.post import Post
from verimodal.data.images import PictureInfo
from verimodal.data.splits import Rows, connect, group_folds
from verimodal.evaluation.findings import Case, Finding, Shortcut
from verimodal.evaluation.groups import fake_labels
from verimodal.evaluation.intervals import FEWEST_GROUPS, resample
from verimodal.evaluation.inventory import Inventory

_STRONG_AUC = 0.65
_STANDARD_ERRORS = 3.5
"""Eight facts are tried, and cross-validated scores stray further than fixed ones do."""
_FOLDS = 5
_EXAMPLES_PER_CLASS = 3


class Value(NamedTuple):
    """A fact about one post: in words, as an exact category, and as quantities to bin."""

    words: str
    exact: Hashable
    quantities: tuple[float, ...] = ()


@dataclass(frozen=True)
class Fact:
    name: str
    description: str
    of_post: Callable[[Post], Value] | None = None
    of_picture: Callable[[PictureInfo], Value] | None = None


def _dimensions(info: PictureInfo) -> Value:
    width, height = info.width, info.height
    return Value(f"{width}×{height} pixels", (width, height), (width, height, width / height))


def _file_size(info: PictureInfo) -> Value:
    size = info.file_bytes
    return Value(f"{size:,} bytes", None, (size, size / info.width / info.height))


def _jpeg_table(info: PictureInfo) -> Value:
    if not info.jpeg_tables:
        return Value("no JPEG table", None, (0,))
    step = fmean(info.jpeg_tables[0])
    return Value(f"a JPEG table with mean step {step:.1f}", info.jpeg_tables, (step,))


def _date(post: Post) -> Value:
    if not (date := post.date):
        return Value("no date", None, (-1e12,))
    # Classes that were gathered apart often differ in how finely their dates were written.
    precision = (bool(date.hour or date.minute), bool(date.second))
    return Value(f"{date:%Y-%m-%d %H:%M:%S}", precision, (date.timestamp(),))


FACTS = (
    Fact("picture_size", "picture size", of_picture=_dimensions),
    Fact("file_size", "file size", of_picture=_file_size),
    Fact("format", "picture format", of_picture=lambda info: Value(info.format, info.format)),
    Fact("jpeg_table", "the JPEG table", of_picture=_jpeg_table),
    Fact(
        "picture_count",
        "the number of pictures",
        lambda post: Value(f"{len(post.images)} picture(s)", len(post.images)),
    ),
    Fact(
        "text_length",
        "text length",
        lambda post: Value(f"{len(post.text):,} characters", None, (len(post.text),)),
    ),
    Fact("source", "the source", lambda post: Value(post.source or "no source", post.source)),
    Fact("date", "the date", _date),
)


def find_shortcuts(inventory: Inventory) -> list[tuple[Shortcut, Finding | None]]:
    """Every fact that varies among the labelled posts, strongest first; flagged with a finding."""
    labelled = [row for row, post in enumerate(inventory.posts) if post.label]
    everyone = _Sample(inventory, np.array(labelled, np.int64))
    headers = {
        row: info
        for row in labelled
        if (ref := inventory.first_picture(row)) and (info := inventory.header(ref))
    }
    pictured = _Sample(inventory, np.array(list(headers), np.int64))
    found = []
    for fact in FACTS:
        if fact.of_picture:
            sample, values = pictured, list(map(fact.of_picture, headers.values()))
        elif fact.of_post:
            sample, values = everyone, list(map(fact.of_post, everyone.posts))
        if sample.fewest_groups < FEWEST_GROUPS or len(set(values)) < 2:
            continue
        scores = sample.cross_validate(values)
        auc, significant = sample.judge(scores)
        shortcut = Shortcut(
            name=fact.name,
            description=fact.description,
            auc=auc,
            coverage=len(values) / len(labelled),
            flagged=significant and auc >= _STRONG_AUC,
        )
        cases = sample.examples(values, scores, with_pictures=bool(fact.of_picture))
        found.append((shortcut, _finding(shortcut, list(cases)) if shortcut.flagged else None))
    return sorted(found, key=lambda one: -one[0].auc)


def _finding(shortcut: Shortcut, cases: list[Case]) -> Finding:
    among = f" among the {shortcut.coverage:.0%} of posts with a picture" * (
        shortcut.coverage < 0.9
    )
    return Finding(
        name=f"shortcut_{shortcut.name}",
        title=f"Shortcut: {shortcut.description}",
        summary=f"Shortcut: {shortcut.description} alone predicts the label with "
        f"AUC {shortcut.auc:.3f}{among}.",
        advice="A detector can score well here by learning this, and fail elsewhere. "
        "Collect and store both classes alike.",
        cases=cases,
    )


class _Sample:
    """Labelled posts in folds that keep each picture and text on one side."""

    def __init__(self, inventory: Inventory, rows: Rows) -> None:
        self.inventory, self.rows = inventory, rows
        self.posts = [inventory.posts[row] for row in rows]
        self.is_fake = fake_labels(self.posts)
        self.weights = inventory.links.subset(rows).weights()
        self.groups = inventory.ties.content_groups(rows)
        self.class_groups = [len(np.unique(self.groups[m])) for m in (self.is_fake, ~self.is_fake)]
        self.fewest_groups = min(self.class_groups)

    def cross_validate(self, values: Sequence[Value]) -> NDArray[np.float64]:
        """Naive Bayes over the exact value and over coarse and fine bins of each quantity."""
        views = [connect([value.exact] for value in values)]
        for quantity in np.array([value.quantities for value in values]).T:
            for bins in (4, 16):
                edges = np.quantile(quantity, np.arange(1, bins) / bins)
                # Both sides, so that a value that many posts share gets a bin of its own.
                left, right = edges.searchsorted(quantity), edges.searchsorted(quantity, "right")
                views.append(np.asarray(left + right))
        folds = group_folds(self.groups, self.is_fake, _FOLDS, 0, self.weights)
        scores = np.zeros(len(values))
        for fold in range(_FOLDS):
            held = folds == fold
            for view in views:
                fakes, reals = (
                    np.bincount(view, self.weights * (members & ~held))
                    for members in (self.is_fake, ~self.is_fake)
                )
                if rarer := min(fakes.sum(), reals.sum()):
                    # Two imagined posts of each class keep rare values from deciding.
                    odds = (fakes / fakes.sum() + 2 / rarer) / (reals / reals.sum() + 2 / rarer)
                    scores[held] += np.log(odds)[view[held]]
        return scores

    def judge(self, scores: NDArray[np.float64]) -> tuple[float, bool]:
        """The AUC, and whether it is beyond what chance gives so many groups."""
        ranker = metrics.Ranker(self.is_fake, scores)
        auc = ranker.rank(self.weights).auc() or 0.0
        if auc < _STRONG_AUC:
            return auc, False
        draws = [ranker.rank(self.weights * n).auc() for n in islice(resample(self.groups, 0), 100)]
        spread = float(np.std([draw for draw in draws if draw is not None]))
        return auc, auc - 0.5 > _STANDARD_ERRORS * max(spread, chance_spread(*self.class_groups))

    def examples(
        self, values: Sequence[Value], scores: NDArray[np.float64], *, with_pictures: bool
    ) -> Iterator[Case]:
        """For each class, posts from different groups that the fact gives away most clearly."""
        for members, sign in ((self.is_fake, -1), (~self.is_fake, 1)):
            ordered = np.flatnonzero(members)[np.argsort(sign * scores[members], kind="stable")]
            firsts = np.sort(np.unique(self.groups[ordered], return_index=True)[1])
            for index in ordered[firsts[:_EXAMPLES_PER_CLASS]]:
                post = self.posts[index]
                ref = self.inventory.first_picture(self.rows[index]) if with_pictures else None
                yield Case.of(f"A {post.label} post: {values[index].words}", [post], ref)
