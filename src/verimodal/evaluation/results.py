"""What an evaluation holds: the same fields in Python, `--json` and the report."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, InstanceOf

from verimodal.core.post import Post
from verimodal.core.result import Verdict
from verimodal.matching.links import Links

Interval = tuple[float, float]
Basis = Literal["new", "known_events", "stock_content", "all", "none"]


class Scores(BaseModel):
    """A post counts as called fake from `p_fake` 0.5."""

    accuracy: float | None = None
    macro_f1: float | None = None
    auc: float | None = None
    average_precision: float | None = None


class Intervals(BaseModel):
    """95% intervals from resampling whole groups; null where groups are too few."""

    accuracy: Interval | None = None
    macro_f1: Interval | None = None
    auc: Interval | None = None
    average_precision: Interval | None = None


class Estimate(Scores):
    intervals: Intervals


class Baselines(BaseModel):
    majority_class: Scores
    """Calling every post what most training posts are."""
    picture_lookup: Scores
    """Giving a post the label that its picture had in training, else the majority's."""


class Figures(Estimate):
    """Everything that stands beside a score, for one set of posts."""

    description: str
    posts: int
    fakes: int
    groups: int
    resampled: Literal["events", "pictures and texts"] | None
    per_picture: Estimate
    baselines: Baselines


class EventFigures(Scores):
    event: str
    posts: int
    fakes: int
    per_picture: Scores


class LeftOut(BaseModel):
    """Test posts kept out of the headline, each under the first thing it shares with training."""

    total: int
    picture: int
    text: int
    event: int


class ClassFigures(BaseModel):
    precision: float | None
    recall: float | None
    f1: float | None


class Review(BaseModel):
    """Looking at the highest-scoring `budget` share of the posts."""

    budget: float
    posts: int
    precision: float | None
    recall: float | None


class VerdictFigures(BaseModel):
    posts: int
    precision: float | None
    recall: float | None


class Verdicts(BaseModel):
    coverage: float | None
    """The share of posts whose verdict is not `uncertain`."""
    likely_fake: VerdictFigures
    likely_real: VerdictFigures


@dataclass(frozen=True)
class Cases:
    """The posts behind the headline, which the report plots and shows."""

    posts: list[Post]
    p_fake: NDArray[np.float64]
    verdicts: list[Verdict | None]
    links: Links


class Evaluation(Figures):
    """The inherited fields are the headline, and those down to `within_event_auc` share its posts.

    `basis` says which posts those are: `new` ones, which share nothing with training; failing
    those, ones from `known_events` or with `stock_content`; `all` under a random split; `none`.
    """

    basis: Basis
    fake: ClassFigures
    real: ClassFigures
    confusion: dict[str, int]
    review: Review
    calibration_error: float | None
    verdicts: Verdicts
    events: list[EventFigures]
    within_event_auc: float | None
    """Per picture, comparing fakes only with real posts of their own event."""

    test_posts: int
    unscored: int
    left_out: LeftOut
    all_posts: Figures
    seen_pictures: Figures | None
    new_pictures: Figures | None

    useless: bool
    """It calls every post the same, or is not shown to rank better than chance."""
    inflated: bool
    """The headline rests on leaked posts, or a shortcut alone could explain it."""
    warnings: list[str]
    notes: list[str]
    cases: InstanceOf[Cases] | None = Field(default=None, exclude=True, repr=False)
