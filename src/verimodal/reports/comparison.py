"""A comparison as tables and as a page."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture
from verimodal.data.spreadsheets import csv_bytes
from verimodal.evaluation.comparison import Comparison, Difference, Line, Summary
from verimodal.forensics.ela import error_levels
from verimodal.reports.pages import picture_uri, render
from verimodal.reports.plots import Plot
from verimodal.reports.tables import Table
from verimodal.reports.thumbnails import thumbnail

TITLES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "auc": "AUC",
    "average_precision": "Average precision",
    "fake_precision": "Fake precision",
    "fake_recall": "Fake recall",
    "fake_f1": "Fake F1",
    "real_f1": "Real F1",
    "picture_accuracy": "Accuracy per picture",
    "picture_auc": "AUC per picture",
    "within_event_auc": "AUC within events",
}
_NONE = "–"
_CASES_SHOWN = 8
_ELA_SIDE = 320

Column = tuple[str, Callable[[Line], str]]


def comparison_table(comparison: Comparison, also: Sequence[str] = ()) -> Table:
    """`also` names the figures to show beside the main one. Empty columns are left out."""
    columns = [
        (title, cells)
        for title, cell in _columns(comparison, also)
        if set(cells := [cell(line) for line in comparison.lines]) != {_NONE}
    ]
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    notes = [*comparison.warnings, *comparison.notes]
    return Table(comparison.title, [title for title, _ in columns], rows, notes)


def _columns(comparison: Comparison, also: Sequence[str]) -> Iterator[Column]:
    metric, lines = comparison.metric, comparison.lines
    leaking = " (leaking)" if comparison.leaking else ""
    yield "Model", lambda line: f"({line.name})" if line.is_reference else line.name
    yield TITLES[metric] + leaking, lambda line: _with_spread(line.headline, metric)
    yield "95% interval", lambda line: _interval(line.headline)
    yield "p", lambda line: "best" if line.name == comparison.best else _p_value(line.headline)
    for name in dict.fromkeys(also or ("accuracy", "macro_f1", "auc", "within_event_auc")):
        if name != metric:
            yield TITLES[name], lambda line, name=name: _mean(line.headline, name)  # type: ignore[misc]
    yield f"{TITLES[metric]}, leak-free", lambda line: _mean(line.leak_free, metric)
    yield f"{TITLES[metric]}, all posts (leaking)", lambda line: _mean(line.all_posts, metric)
    for name in dict.fromkeys(name for line in lines for name in line.published):
        title = f"Published {TITLES[name].replace('Fake', 'fake').replace('Real', 'real')}"
        yield title.replace("Acc", "acc"), lambda line, name=name: _figure(line.published.get(name))  # type: ignore[misc]
    yield "Parameters", lambda line: describe_count(line.parameters)
    yield "Seconds", lambda line: _NONE if line.seconds is None else f"{line.seconds:,.1f}"
    yield (
        "Seeds",
        lambda line: (
            _NONE if line.is_reference or not line.headline else str(len(line.headline.by_seed))
        ),
    )


def describe_count(count: int | None) -> str:
    if count is None:
        return _NONE
    return f"{count / 1e6:.2f}M" if count >= 100_000 else f"{count:,}"


def _figure(value: float | None) -> str:
    return _NONE if value is None else f"{value:.3f}"


def _mean(summary: Summary | None, name: str) -> str:
    return _figure(summary.means[name] if summary else None)


def _with_spread(summary: Summary | None, name: str) -> str:
    spread = f" ± {summary.spread:.3f}" if summary and summary.spread is not None else ""
    return _mean(summary, name) + spread


def _interval(summary: Summary | None) -> str:
    return "{:.3f} to {:.3f}".format(*summary.interval) if summary and summary.interval else _NONE


def _p_value(summary: Summary | None) -> str:
    value = summary.p_value if summary else None
    return "< 0.001" if value is not None and value < 0.001 else _figure(value)


def figures_csv(comparison: Comparison) -> bytes:
    """Every figure unrounded: a row for each model's mean, and one for each of its seeds."""
    header = ["model", "posts", "seed", *TITLES, "main_metric", "spread", "low", "high", "p_value"]
    rows: list[list[object]] = [[*header, "parameters", "seconds", "published_accuracy"]]
    for line in comparison.lines:
        headline = "all (leaking)" if comparison.leaking else "leak-free"
        sets = [(headline, line.headline), ("all (leaking)", line.all_posts)]
        for posts, one in (*sets, ("leak-free", line.leak_free)):
            if one is None:
                continue
            main = [comparison.metric, one.spread, *(one.interval or (None, None)), one.p_value]
            rest = [line.parameters, line.seconds, line.published.get("accuracy")]
            rows.append([line.name, posts, "mean", *map(one.means.get, TITLES), *main, *rest])
            for seed, figures in () if line.is_reference else one.by_seed.items():
                blanks = [None] * (len(main) + len(rest))
                rows.append([line.name, posts, seed, *map(figures.get, TITLES), *blanks])
    return csv_bytes(rows, first=True)


@dataclass(frozen=True)
class CaseStudy:
    models: tuple[str, str]
    differences: Sequence[Difference]
    shows_ela: bool = False

    def csv(self) -> bytes:
        header = ["id", "label", *(f"p_fake {name}" for name in self.models), "right"]
        rows = (
            [
                *(one.post.id, one.post.label, *one.p_fake, one.right, one.post.text),
                "|".join(ref.name for ref in one.post.images),
            ]
            for one in self.differences
        )
        return csv_bytes([[*header, "text", "image"], *rows], first=True)


def comparison_page(table: Table, plots: Sequence[Plot], study: CaseStudy | None = None) -> str:
    cases = {}
    for name in study.models if study else ():
        assert study is not None
        won = [one for one in study.differences if one.right == name]
        # One post for each picture, or a viral one would fill the page.
        distinct: dict[object, Difference] = {}
        for one in won:
            distinct.setdefault(one.post.images or one.post.text, one)
        shown = [*distinct.values()][:_CASES_SHOWN]
        cases[name] = (len(won), [(one, _pictures(one, study.shows_ela)) for one in shown])
    return render("comparison.html", table=table, plots=plots, study=study, cases=cases)


def _pictures(difference: Difference, with_ela: bool) -> list[str]:
    ref = next(iter(difference.post.images), None)
    return list(filter(None, [thumbnail(ref), _ela(ref) if ref and with_ela else None]))


def _ela(ref: ImageRef) -> str | None:
    try:
        return picture_uri(error_levels(open_picture(ref)), _ELA_SIDE)
    except PictureError:
        return None
