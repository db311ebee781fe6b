"""A comparison from end to end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import log
from verimodal.data import reading
from verimodal.data.reading import Data, ReadOptions
from verimodal.evaluation.audit import audit
from verimodal.evaluation.comparison import Outcome, choose_metric
from verimodal.features.extractor import Extractor
from verimodal.matching.matcher import Matcher
from verimodal.models.catalog import WEIBO_PRESET
from verimodal.workflows.compare import exchange, folder, suites
from verimodal.workflows.compare.arena import Arena, one_picture_each, with_both_parts
from verimodal.workflows.compare.contenders import (
    Contender,
    Spec,
    base_name,
    contenders,
    describe_changes,
)
from verimodal.workflows.compare.facts import facts
from verimodal.workflows.compare.judging import judge
from verimodal.workflows.compare.options import DEFAULT_SEEDS, CompareOptions
from verimodal.workflows.compare.reporting import (
    Report,
    case_study,
    report_comparison,
    report_facts,
)
from verimodal.workflows.compare.runs import Runner
from verimodal.workflows.fitting import pin_features

_CHINESE_SETS = ("Weibo", "MCG-FNeWS")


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
    path = Path(data).expanduser() if isinstance(data, str | Path) else None
    known = reading.data_set_in(path) if path else None
    data_set = known.name if known else ""
    entrants = _entrants(models, suite, data_set, options)
    if suite and data_set == "MediaEval" and not read_options.edition:
        read_options = read_options.model_copy(update={"edition": suite.protocol.mediaeval_edition})
    posts = reading.read(data, read_options, labels="required")
    folder.claim(out, path, options.predictions.values())

    source = data_set or (path.resolve().name if path else "the posts")
    subject = f"{suite_name}: {suite.summary}" if suite else "Models"
    title = f"{subject}, on {source} {read_options.edition or ''}".strip()
    if read_options.edition == "gossipcop":
        data_set = ""  # the paper's figures are PolitiFact's
    if suite and suite.facts:
        kept = _by_protocol(posts, suite.protocol) if suite.facts == "counts" else posts
        return report_facts(out, *facts(suite, title, kept, data_set))
    return _Contest(entrants, suite, out, options, extractor).hold(posts, title, data_set)


@dataclass(frozen=True)
class _Contest:
    entrants: Sequence[Contender]
    suite: suites.Suite | None
    out: Path
    options: CompareOptions
    extractor: Extractor

    def hold(self, posts: list[Post], title: str, data_set: str) -> Report:
        suite, options = self.suite, self.options
        notes: list[str] = []
        if suite:
            given, posts = len(posts), _by_protocol(posts, suite.protocol)
            notes += [
                suite.protocol.note,
                f"That makes {len(posts):,} posts of the data's {given:,}.",
            ]
            log.info("%s %s", *notes)
        # Before any long work, so that an encoder that cannot be had stops nothing halfway.
        pinned = [
            pin_features(one.build().features(), posts, one.named, self.extractor)
            for one in self.entrants
        ]
        usual_split = suite.protocol.split if suite and not options.folds else "auto"
        matcher = Matcher(self.extractor, options.matching)
        arena = Arena.of(posts, options.split or usual_split, options, matcher)
        splits = exchange.split_tables(arena)
        folder.write(self.out, splits)
        cautions = audit(arena.posts, arena.links).warnings()
        for caution in cautions:
            log.warning("%s", caution)
        imported = {n: exchange.read_predictions(f, arena) for n, f in options.predictions.items()}

        runner = Runner(arena, self.extractor, self.out / folder.RUNS, calibrate=suite is None)
        outcomes: dict[str, Outcome] = {}
        for entrant, (features, mismatches) in zip(self.entrants, pinned, strict=True):
            outcomes[entrant.name], remarks = runner.outcome(entrant, features)
            notes += [f"{entrant.name}: {remark}" for remark in (*mismatches, *remarks)]
        outcomes |= imported

        tested = [arena.posts[row] for row in arena.tested]
        suited = "accuracy" if suite else choose_metric(tested, arena.links.subset(arena.tested))
        comparison, rows = judge(arena, outcomes, options.metric or suited, title)
        comparison.notes += [
            *notes,
            *describe_changes(self.entrants),
            *(f"Audit: {caution}" for caution in cautions),
        ]
        published = suite.figures.get(data_set, {}) if suite else {}
        for line in comparison.lines:
            line.published = published.get(base_name(line.name), {})
        study = case_study(
            arena.posts, rows, outcomes, options.differences or comparison.ranking[:2]
        )
        shown = suite.protocol.figures if suite else ()
        return report_comparison(self.out, comparison, shown, outcomes, study, splits)


def _entrants(
    models: Sequence[Spec], suite: suites.Suite | None, data_set: str, options: CompareOptions
) -> list[Contender]:
    if not suite and not models and not options.predictions:
        raise InputError("Name the models with --models, or a paper's table with --suite.")
    if suite and suite.facts and (models or options.predictions or options.settings):
        raise InputError("This suite trains nothing. Leave out the models and their settings.")
    seeds = options.seeds or (suite.protocol.seeds if suite else DEFAULT_SEEDS)
    # A suite's model that is named again, with settings of its own, keeps its place.
    again = {base_name(spec): spec for spec in reversed(models) if isinstance(spec, str)}
    specs: list[Spec] = [again.get(name, name) for name in (suite.models if suite else ())]
    specs += [spec for spec in models if spec not in specs]
    entrants = contenders(specs, options, seeds, _preset(suite, data_set))
    names = [*(one.name for one in entrants), *options.predictions]
    if unknown := sorted(set(options.differences or ()) - set(names)):
        raise InputError(f"'{unknown[0]}' is not among the models: {', '.join(names)}.")
    return entrants


def _preset(suite: suites.Suite | None, data_set: str) -> Mapping[str, Any]:
    if suite is None or data_set not in _CHINESE_SETS:
        return {}
    if suite.protocol is suites.TEXTCNN_SE:
        return WEIBO_PRESET
    return {"text_encoder": WEIBO_PRESET["text_encoder"]}


def _by_protocol(posts: list[Post], protocol: suites.Protocol) -> list[Post]:
    kept = one_picture_each(posts) if protocol.one_picture_each else with_both_parts(posts)
    if 2 * len(kept) < len(posts):
        log.warning(
            "The paper keeps only posts with text and a picture: %s of these %s. "
            "To use them all, name the models with --models instead of the suite.",
            *(f"{len(kept):,}", f"{len(posts):,}"),
        )
    return kept
