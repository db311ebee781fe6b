"""Several models' scores on the same test posts: means over seeds, intervals and paired tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.special import stdtr

from verimodal.core import metrics
from verimodal.core.post import Post
from verimodal.data.splits import Rows
from verimodal.evaluation.figures import by_event
from verimodal.evaluation.groups import Ties, fake_labels
from verimodal.evaluation.intervals import FEWEST_GROUPS, Scorer, percentile_interval, resample
from verimodal.evaluation.results import Interval
from verimodal.matching.links import Links

Floats = NDArray[np.float64]
Metric = Literal[
    "accuracy", "macro_f1", "auc", "average_precision", "picture_accuracy", "picture_auc"
]

_RARE_SHARE = 0.2
_VIRAL_POSTS_PER_PICTURE = 1.5


@dataclass
class Outcome:
    """What one model gave."""

    p_fake: dict[int, Floats]
    """By seed, for every post. It is NaN where no split tests the post."""
    parameters: int | None = None
    seconds: float | None = None
    """The mean time of one fit and its test, without encoding."""
    history: list[dict[str, float]] = field(default_factory=list)
    """The epochs of its first run."""


class Summary(BaseModel):
    """One model on one set of posts. `spread`, `interval` and `p_value` are of the main metric."""

    means: dict[str, float | None]
    by_seed: dict[int, dict[str, float | None]]
    spread: float | None
    """The standard deviation over seeds."""
    interval: Interval | None
    p_value: float | None = None
    """Of the gap to the best model, corrected for the number of models."""


def choose_metric(posts: Sequence[Post], links: Links) -> Metric:
    """Accuracy, unless a rare class or viral pictures would decide it."""
    weights = links.weights()
    if len(posts) >= _VIRAL_POSTS_PER_PICTURE * weights.sum():
        return "picture_auc"
    share = fake_labels(posts).mean()
    return "average_precision" if share < _RARE_SHARE else "accuracy"


class Judge:
    """Measures every model on `rows`, with the same draws, so that their gaps are paired."""

    def __init__(self, ties: Ties, rows: Rows, metric: Metric) -> None:
        self.ties, self.rows, self.metric = ties, rows, metric
        self.is_fake = fake_labels(ties.posts)[rows]
        self.weights = ties.links.subset(rows).weights()
        self.groups, self.by_events = ties.independent_groups(rows)

    @property
    def has_intervals(self) -> bool:
        return len(np.unique(self.groups)) >= FEWEST_GROUPS

    def summarise(
        self, outcomes: Mapping[str, Outcome], references: Mapping[str, Outcome]
    ) -> tuple[dict[str, Summary], str | None]:
        """Each summary, and the best of `outcomes`. The references are not ranked."""
        everyone = {**outcomes, **references}
        draws = {name: self._draws(outcome) for name, outcome in everyone.items()}
        summaries = {name: self._summary(everyone[name], draws[name]) for name in everyone}
        every_mean = ((name, summaries[name].means[self.metric]) for name in outcomes)
        means = {name: mean for name, mean in every_mean if mean is not None}
        best = max(means, key=means.__getitem__, default=None)
        if best is not None and summaries[best].interval:
            others = [name for name in everyone if name != best and summaries[name].interval]
            groups = len(np.unique(self.groups))
            raw = [paired_p_value(draws[best] - draws[name], groups) for name in others]
            for name, corrected in zip(others, holm(raw), strict=True):
                summaries[name].p_value = corrected
        return summaries, best

    def _summary(self, outcome: Outcome, draws: Floats) -> Summary:
        by_seed = {seed: self._figures(p_fake) for seed, p_fake in outcome.p_fake.items()}
        values = {
            name: [one for figures in by_seed.values() if (one := figures[name]) is not None]
            for name in next(iter(by_seed.values()))
        }
        main = values[self.metric]
        return Summary(
            means={name: float(np.mean(one)) if one else None for name, one in values.items()},
            by_seed=by_seed,
            spread=float(np.std(main, ddof=1)) if len(main) > 1 else None,
            interval=percentile_interval(draws),
        )

    def _figures(self, p_fake: Floats) -> dict[str, float | None]:
        scorer, is_fake = Scorer(self.is_fake, p_fake[self.rows]), self.is_fake
        fake = metrics.class_scores(is_fake, scorer.called_fake)
        per_picture = scorer.scores(self.weights)
        return {
            **scorer.scores().model_dump(),
            **{f"fake_{name}": value for name, value in fake._asdict().items()},
            "real_f1": metrics.class_scores(~is_fake, ~scorer.called_fake).f1,
            "picture_accuracy": per_picture.accuracy,
            "picture_auc": per_picture.auc,
            "within_event_auc": by_event(self.ties, self.rows, p_fake)[1],
        }

    def _draws(self, outcome: Outcome) -> Floats:
        """The main metric's mean over seeds, with both groups and seeds drawn anew."""
        if not self.has_intervals:
            return np.empty(0)
        scorers = [Scorer(self.is_fake, p_fake[self.rows]) for p_fake in outcome.p_fake.values()]
        base = self.weights if self.metric.startswith("picture_") else 1.0
        name, chance = self.metric.removeprefix("picture_"), np.random.default_rng(0)
        draws = [
            [
                getattr(scorers[at].scores(base * times), name)
                for at in chance.integers(len(scorers), size=len(scorers))
            ]
            for times in resample(self.groups, 0)
        ]
        return np.asarray(np.array(draws, np.float64).mean(axis=1))


def paired_p_value(gaps: Floats, groups: int) -> float:
    """A two-sided t-test, with the drawn gaps' spread as the standard error.

    Counting draws instead could give nothing below 0.002, which many models would correct away.
    """
    error = np.nanstd(gaps) * np.sqrt(groups / (groups - 1))
    return float(2 * stdtr(groups - 1, -abs(np.nanmean(gaps)) / max(error, 1e-12)))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    scaled = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(one)) for one in scaled[np.argsort(order)]]


@dataclass(frozen=True)
class Difference:
    post: Post
    p_fake: tuple[float, float]
    right: str


def differences(posts: Sequence[Post], rows: Rows, pair: Mapping[str, Outcome]) -> list[Difference]:
    """The posts that two models, each averaged over its seeds, call differently. Widest first."""
    first, second = (np.mean([*outcome.p_fake.values()], axis=0) for outcome in pair.values())
    split = rows[(first[rows] >= 0.5) != (second[rows] >= 0.5)]
    return [
        Difference(
            posts[row],
            (float(first[row]), float(second[row])),
            [*pair][int((first[row] >= 0.5) != (posts[row].label == "fake"))],
        )
        for row in split[np.argsort(-np.abs(first - second)[split], kind="stable")].tolist()
    ]


class Line(BaseModel):
    """One row of a comparison."""

    name: str
    is_reference: bool = False
    headline: Summary | None
    """Null where every test post overlaps training."""
    all_posts: Summary | None = None
    """Only where the headline leaves posts out."""
    leak_free: Summary | None = None
    """Only where the headline leaks, as that of a random split does."""
    parameters: int | None = None
    seconds: float | None = None
    published: dict[str, float] = {}


class Comparison(BaseModel):
    title: str
    metric: Metric
    best: str | None
    posts: int
    """Behind the headline."""
    test_posts: int
    leaking: bool
    lines: list[Line]
    notes: list[str]
    warnings: list[str]

    @property
    def ranking(self) -> list[str]:
        means = {
            line.name: line.headline.means[self.metric] or 0
            for line in self.lines
            if line.headline and not line.is_reference
        }
        return sorted(means, key=lambda name: -means[name])
