"""The reports' plots, as pictures to embed."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from verimodal.core import metrics
from verimodal.reports.pages import data_uri

MAIN, SECOND, GUIDE = "#2b6a9b", "#c9822b", "#98a2ad"
_UNIT = (-0.02, 1.02)


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    uri: str

    def png(self) -> bytes:
        return base64.b64decode(self.uri.partition(",")[2])


def history_plots(history: Sequence[Mapping[str, float]]) -> list[Plot]:
    plots = []
    for measure in ("loss", "accuracy"):
        axes = new_axes("Epoch", measure.capitalize())
        for part, colour in (("train", MAIN), ("validation", SECOND)):
            key = f"{part}_{measure}"
            if points := [(epoch["epoch"], epoch[key]) for epoch in history if key in epoch]:
                axes.plot(*np.transpose(points), ".-", color=colour, label=part)
        if axes.lines:
            axes.locator_params(axis="x", integer=True)
            axes.legend(frameon=False)
            caption = "A widening gap between the two curves is overfitting."
            plots.append(Plot(f"{measure.capitalize()} by epoch", caption, to_uri(axes)))
    return plots


def score_plots(is_fake: NDArray[np.bool_], p_fake: NDArray[np.float64]) -> list[Plot]:
    """The plots that these posts allow: the ranking ones need both classes."""
    if not len(is_fake):
        return []
    ranking = metrics.Ranker(is_fake, p_fake).rank()
    ranked = [_roc(ranking), _precision_recall(ranking)] if ranking.has_both_classes() else []
    return [*ranked, _reliability(is_fake, p_fake), _coverage(is_fake, p_fake)]


def new_axes(across: str, up: str, size: tuple[float, float] = (3.1, 2.9)) -> Axes:
    """Axes on a figure of their own. pyplot is avoided: it keeps state and may open a window."""
    axes = Figure(figsize=size, layout="constrained").subplots()
    axes.set(xlabel=across, ylabel=up)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#eceff2")
    axes.set_axisbelow(True)
    return axes


def to_uri(axes: Axes) -> str:
    drawn = io.BytesIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.savefig(drawn, format="png", dpi=170)
    return data_uri(drawn.getvalue(), "image/png")


def _unit_axes(across: str, up: str, guide: tuple[float, float]) -> Axes:
    axes = new_axes(across, up)
    axes.set(xlim=_UNIT, ylim=_UNIT)
    axes.plot((0, 1), guide, "--", color=GUIDE, linewidth=1)
    return axes


def _roc(ranking: metrics.Ranking) -> Plot:
    fakes, reals = ranking
    axes = _unit_axes("Share of real posts flagged", "Share of fakes caught", (0, 1))
    axes.plot(np.r_[0, reals / reals[-1]], np.r_[0, fakes / fakes[-1]], color=MAIN)
    return Plot("ROC curve", "The dashed line is guessing.", to_uri(axes))


def _precision_recall(ranking: metrics.Ranking) -> Plot:
    fakes, reals = ranking
    precision = fakes / (fakes + reals)
    axes = _unit_axes("Recall of fakes", "Precision", (precision[-1], precision[-1]))
    axes.step(np.r_[0, fakes / fakes[-1]], np.r_[precision[0], precision], color=MAIN)
    return Plot("Precision and recall", "The dashed line is the share of fakes.", to_uri(axes))


def _reliability(is_fake: NDArray[np.bool_], p_fake: NDArray[np.float64]) -> Plot:
    stated, observed, posts = metrics.reliability(is_fake, p_fake)
    axes = _unit_axes("Stated p_fake", "Share that is fake", (0, 1))
    axes.plot(stated, observed, color=MAIN, linewidth=1)
    axes.scatter(stated, observed, s=10 + 110 * posts / posts.max(), color=MAIN, clip_on=False)
    caption = "On the dashed line, p_fake means what it says. Larger dots hold more posts."
    return Plot("Reliability", caption, to_uri(axes))


def _coverage(is_fake: NDArray[np.bool_], p_fake: NDArray[np.float64]) -> Plot:
    right, wrong = metrics.Ranker((p_fake >= 0.5) == is_fake, abs(p_fake - 0.5)).rank()
    majority = max(is_fake.mean(), 1 - is_fake.mean())
    axes = _unit_axes("Share decided, surest first", "Accuracy", (majority, majority))
    accuracy = right / (right + wrong)
    axes.step(np.r_[0, (right + wrong) / len(is_fake)], np.r_[accuracy[0], accuracy], color=MAIN)
    caption = "The dashed line is calling every post the commoner class."
    return Plot("Accuracy against coverage", caption, to_uri(axes))
