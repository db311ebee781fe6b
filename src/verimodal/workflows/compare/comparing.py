"""A comparison from end to end."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import log
from verimodal.data import reading
from verimodal.data.reading import Data, ReadOptions
from verimodal.data.splits import Rows
from verimodal.evaluation.audit import audit
from verimodal.evaluation.comparison import Comparison, Outcome, choose_metric, differences
from verimodal.features.extractor import Extractor
from verimodal.matching.matcher import Matcher
from verimodal.models.catalog import WEIBO_PRESET
from verimodal.reports.comparison import CaseStudy, comparison_page, comparison_table, figures_csv
from verimodal.reports.comparison_plots import comparison_plots
from verimodal.reports.plots import Plot, history_plots
from verimodal.reports.tables import Table
from verimodal.workflows.compare import exchange, folder, suites
from verimodal.workflows.compare.arena import Arena, one_picture_each, with_both_parts
from verimodal.workflows.compare.contenders import Contender, Spec, contenders
from verimodal.workflows.compare.facts import facts
from verimodal.workflows.compare.judging import judge
from verimodal.workflows.compare.options import DEFAULT_SEEDS, CompareOptions
from verimodal.workflows.compare.runs import Runner
from verimodal.workflows.fitting import pin_features

_CHINESE_SETS = ("Weibo", "MCG-FNeWS")


@dataclass(frozen=True)
class Report:
    table: Table
    comparison: Comparison | None
    """None for a suite that trains nothing."""

    def __str__(self) -> str:
        return self.table.markdown()

    def as_json(self) -> dict[str, Any]:
        return self.comparison.model_dump(mode="json") if self.comparison else asdict(self.table)


def compare(
    data: Data,
    models: Sequence[Spec],
    suite_name: str | None,
    out: Path,
    options: CompareOptions,
    read_options: ReadOptions,
    extractor: Extractor,
) -> Report:
    suite = suites.find(suite_name) if suite_name else None
    if not suite and not models and not options.predictions:
        raise InputError("Name the models with --models, or a paper's table with --suite.")
    path = Path(data).expanduser() if isinstance(data, str | Path) else None
    known = reading.data_set_in(path) if path else None
    data_set = known.name if known else ""
    seeds = options.seeds or (suite.protocol.seeds if suite else DEFAULT_SEEDS)
    specs = [*(suite.models if suite else ()), *models]
    entrants = contenders(specs, options, seeds, _preset(suite, data_set))
    names = [*(one.name for one in entrants), *options.predictions]
    if suite and suite.facts and names:
        raise InputError(f"The suite '{suite_name}' trains nothing. Leave out the models.")
    if unknown := sorted(set(options.differences or ()) - set(names)):
        raise InputError(f"'{unknown[0]}' is not among the models: {', '.join(names)}.")

    if suite and data_set == "MediaEval" and not read_options.edition:
        read_options = read_options.model_copy(update={"edition": suite.protocol.mediaeval_edition})
    posts = reading.read(data, read_options, labels="required")
    folder.claim(out, path, options.predictions.values())
    source = " ".join(
        filter(None, [data_set or (path.resolve().name if path else ""), read_options.edition])
    )
    title = f"{f'{suite_name}: {suite.summary}' if suite else 'Models'}, on {source or 'the posts'}"
    notes: list[str] = []
    if suite:
        if suite.facts not in ("word_lengths", "settings", "parameters"):
            posts = _by_protocol(posts, suite, notes)
        if suite.facts:
            table, plots = facts(suite, title, posts, data_set)
            return _write(out, Report(table, None), plots, {"table.csv": table.csv()})

    # Before any long work, so that an encoder that cannot be had stops nothing halfway.
    features = [
        pin_features(one.build().features(), posts, one.named, extractor) for one in entrants
    ]
    split = options.split or (suite.protocol.split if suite and not options.folds else "auto")
    arena = Arena.of(posts, split, options, Matcher(extractor, options.matching))
    files = {
        f"splits/fold-{number}.csv": exchange.split_table(arena, one)
        for number, one in enumerate(arena.splits, start=1)
    }
    folder.write(out, files)
    cautions = audit(arena.posts, arena.links).warnings()
    for caution in cautions:
        log.warning("%s", caution)
    imported = {
        name: exchange.read_predictions(file, arena) for name, file in options.predictions.items()
    }
    runner = Runner(arena, extractor, out / folder.RUNS, calibrate=suite is None)
    outcomes = {}
    for entrant, (pinned, mismatches) in zip(entrants, features, strict=True):
        outcomes[entrant.name], unscored = runner.outcome(entrant, pinned)
        notes += [f"{entrant.name}: {mismatch}" for mismatch in mismatches]
        if unscored:
            notes.append(
                f"{entrant.name} reads nothing of {unscored:,} test posts, which get training's "
                "share of fakes."
            )
    outcomes |= imported

    tested = [arena.posts[row] for row in arena.tested]
    metric = options.metric or (
        "accuracy" if suite else choose_metric(tested, arena.links.subset(arena.tested))
    )
    comparison, rows = judge(arena, outcomes, metric, title)
    comparison.notes += [*notes, *_changed_settings(entrants), *cautions]
    if suite and read_options.edition != "gossipcop":
        for line in comparison.lines:
            line.published = suite.figures.get(data_set, {}).get(line.name, {})
    plots = [*comparison_plots(comparison), *_curves(outcomes, comparison.best)]
    study = _case_study(arena, rows, outcomes, comparison, options.differences)
    if study:
        study = replace(study, shows_ela=any(name.startswith("mcnn") for name in study.models))
        files["differences.csv"] = study.csv()
    table = comparison_table(comparison, suite.protocol.figures if suite else ())
    files["table.csv"] = figures_csv(comparison)
    return _write(out, Report(table, comparison), plots, files, study)


def _preset(suite: suites.Suite | None, data_set: str) -> Mapping[str, Any]:
    if suite is None or data_set not in _CHINESE_SETS:
        return {}
    if suite.protocol is suites.TEXTCNN_SE:
        return WEIBO_PRESET
    return {"text_encoder": WEIBO_PRESET["text_encoder"]}


def _by_protocol(posts: list[Post], suite: suites.Suite, notes: list[str]) -> list[Post]:
    kept = one_picture_each(posts) if suite.protocol.one_picture_each else with_both_parts(posts)
    notes += [suite.protocol.note, f"It makes {len(kept):,} posts of the data's {len(posts):,}."]
    if 2 * len(kept) < len(posts):
        log.warning(
            "The paper's protocol keeps only %s of %s posts.", f"{len(kept):,}", f"{len(posts):,}"
        )
    return kept


def _changed_settings(entrants: Sequence[Contender]) -> list[str]:
    models = defaultdict(list)
    for entrant in entrants:
        for name, value in entrant.changes.items():
            models[f"{name}={value}"].append(entrant.name)
    settings = defaultdict(list)
    for change, names in models.items():
        settings["all" if len(names) == len(entrants) else ", ".join(names)].append(change)
    return [f"Set for {names}: {', '.join(changes)}." for names, changes in settings.items()]


def _curves(outcomes: Mapping[str, Outcome], best: str | None) -> list[Plot]:
    """Those of the best model's first run, or else of the first model that has epochs."""
    for name in sorted(outcomes, key=lambda name: name != best):
        if history := next(iter(outcomes[name].histories), None):
            return [replace(one, title=f"{one.title}: {name}") for one in history_plots(history)]
    return []


def _case_study(
    arena: Arena,
    rows: Rows,
    outcomes: Mapping[str, Outcome],
    comparison: Comparison,
    pair: tuple[str, str] | None,
) -> CaseStudy | None:
    means = {
        line.name: line.headline.means[comparison.metric] or 0
        for line in comparison.lines
        if line.headline and not line.is_reference
    }
    names = list(dict.fromkeys(pair or sorted(means, key=lambda name: -means[name])[:2]))
    if len(names) < 2:
        return None
    found = differences(arena.posts, rows, {name: outcomes[name] for name in names})
    return CaseStudy((names[0], names[1]), found)


def _write(
    out: Path,
    report: Report,
    plots: Sequence[Plot],
    files: Mapping[str, bytes],
    study: CaseStudy | None = None,
) -> Report:
    pages = {
        "table.md": report.table.markdown(),
        "table.tex": report.table.latex(),
        "comparison.json": json.dumps(report.as_json(), indent=1),
        "report.html": comparison_page(report.table, plots, study),
    }
    folder.write(out, {**files, **pages, **folder.plot_files(plots)}, complete=True)
    return report
