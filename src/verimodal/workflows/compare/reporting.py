"""The files that a comparison leaves in its folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from verimodal.core.post import Post
from verimodal.data.splits import Rows
from verimodal.evaluation.comparison import Comparison, Outcome, differences
from verimodal.reports.comparison import CaseStudy, comparison_page, comparison_table, figures_csv
from verimodal.reports.comparison_plots import comparison_plots
from verimodal.reports.plots import Plot, history_plots
from verimodal.reports.tables import Table
from verimodal.workflows.compare import folder


@dataclass(frozen=True, repr=False)
class Report:
    table: Table
    comparison: Comparison | None
    """None for a suite that trains nothing."""

    def __repr__(self) -> str:
        return self.table.markdown()

    def as_json(self) -> dict[str, Any]:
        return self.comparison.model_dump(mode="json") if self.comparison else asdict(self.table)


def report_facts(out: Path, table: Table, plots: Sequence[Plot]) -> Report:
    return _write(out, Report(table, None), plots, {"table.csv": table.csv()}, None)


def report_comparison(
    out: Path,
    comparison: Comparison,
    figures: Sequence[str],
    outcomes: Mapping[str, Outcome],
    study: CaseStudy | None,
    splits: Mapping[str, bytes],
) -> Report:
    files = {**splits, "table.csv": figures_csv(comparison)}
    if study:
        files["differences.csv"] = study.csv()
    plots = [*comparison_plots(comparison), *_curves(outcomes, comparison.ranking)]
    return _write(
        out, Report(comparison_table(comparison, figures), comparison), plots, files, study
    )


def case_study(
    posts: Sequence[Post], rows: Rows, outcomes: Mapping[str, Outcome], pair: Sequence[str]
) -> CaseStudy | None:
    if len(set(pair)) < 2:
        return None
    found = differences(posts, rows, {name: outcomes[name] for name in pair})
    return CaseStudy(
        (pair[0], pair[1]), found, shows_ela=all(name.startswith("mcnn") for name in pair)
    )


def _curves(outcomes: Mapping[str, Outcome], ranking: Sequence[str]) -> list[Plot]:
    """Those of the first run of the best model that has epochs."""
    for name in ranking:
        if history := outcomes[name].history:
            return [replace(one, title=f"{one.title}: {name}") for one in history_plots(history)]
    return []


def _write(
    out: Path,
    report: Report,
    plots: Sequence[Plot],
    files: Mapping[str, bytes],
    study: CaseStudy | None,
) -> Report:
    pages = {
        "table.md": report.table.markdown(),
        "table.tex": report.table.latex(),
        "comparison.json": json.dumps(report.as_json(), indent=1),
        "report.html": comparison_page(report.table, plots, study),
    }
    folder.write(out, {**files, **pages, **folder.plot_files(plots)}, complete=True)
    return report
