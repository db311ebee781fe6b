"""The plots of a comparison, in the kinds that the two papers use."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from verimodal.evaluation.comparison import Comparison
from verimodal.reports.comparison import TITLES
from verimodal.reports.plots import GUIDE, MAIN, SECOND, Plot, new_axes, to_uri

_SCORES = {"accuracy": MAIN, "fake_f1": SECOND, "real_f1": GUIDE}


def comparison_plots(comparison: Comparison) -> list[Plot]:
    metric = comparison.metric
    lines = [line for line in comparison.lines if line.headline]
    summaries = {line.name: line.headline for line in lines if line.headline}
    if not lines:
        return []
    leaking = " (leaking)" if comparison.leaking else ""

    axes = _axes_by_model(list(summaries), TITLES[metric] + leaking, 0.27)
    for place, (line, one) in enumerate(zip(lines, summaries.values(), strict=True)):
        colour = GUIDE if line.is_reference else MAIN
        if one.interval:
            axes.hlines(place, *one.interval, color=colour, linewidth=1.2)
        seeds = np.array([figures[metric] for figures in one.by_seed.values()], np.float64)
        axes.plot(seeds, np.full(len(seeds), place), "|", color=colour)
        axes.plot(seeds.mean(), place, "o", color=colour, markersize=5)
        if metric in line.published:
            axes.plot(line.published[metric], place, "D", color=SECOND, markersize=5)
    caption = "Dots are means, ticks are seeds, and lines are 95% intervals."
    if any(metric in line.published for line in lines):
        caption += " Diamonds are the published figures."
    ranking = Plot("Models", caption, to_uri(axes))

    axes = _axes_by_model(list(summaries), "Mean over seeds" + leaking, 0.42)
    for shift, (name, colour) in enumerate(_SCORES.items(), start=-1):
        values = [one.means[name] or 0 for one in summaries.values()]
        axes.barh(
            np.arange(len(lines)) + 0.27 * shift, values, 0.27, color=colour, label=TITLES[name]
        )
    axes.set_xlim(0, 1)
    axes.legend(frameon=False, ncols=3, loc="lower right", bbox_to_anchor=(1, 1), fontsize="small")
    return [ranking, Plot("Accuracy and F1", "The axis starts at zero.", to_uri(axes))]


def count_plot(title: str, across: str, shares: Mapping[str, float]) -> Plot:
    axes = new_axes(across, "Share", (4.5, 2.9))
    axes.bar(list(shares), list(shares.values()), color=MAIN)
    return Plot(title, "", to_uri(axes))


def _axes_by_model(names: list[str], across: str, inches_each: float) -> Axes:
    axes = new_axes(across, "", (5.6, 1 + inches_each * len(names)))
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)
    return axes
