"""From labelled posts to a detector, and a figure for it that holds on new posts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeInt

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import log
from verimodal.core.result import Result
from verimodal.core.settings import Settings
from verimodal.data.splits import Split
from verimodal.detection.detector import Detector, in_batches
from verimodal.detection.manifest import Figure, Manifest
from verimodal.evaluation import splitting
from verimodal.evaluation.audit import audit
from verimodal.evaluation.figures import measure
from verimodal.evaluation.findings import Audit
from verimodal.evaluation.headline import overlap_in_splits
from verimodal.evaluation.results import Evaluation
from verimodal.features.extractor import Extractor
from verimodal.matching.matcher import Matcher, MatchSettings
from verimodal.models import catalog
from verimodal.training.calibration import DEFAULT_PRECISION, Share
from verimodal.workflows.corpus import Corpus

_FIGURE_NAMES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "auc": "AUC",
    "average_precision": "average precision",
}


class TrainOptions(Settings):
    split: str = "auto"
    folds: int | None = Field(default=None, ge=2)
    """Report grouped cross-validation, and train the detector on all the posts."""
    time_split: bool = True
    """Under `auto`, train a second time to report on the latest posts."""
    seed: NonNegativeInt = Field(default=0, lt=2**32)
    precision: Share = DEFAULT_PRECISION
    prevalence: Share | None = None
    budget: float = Field(default=0.05, gt=0, le=1)
    data_name: str = "Labelled posts"
    """What the card calls the posts."""
    matching: MatchSettings = MatchSettings()


@dataclass(eq=False, repr=False)
class TrainedDetector(Detector):
    """A detector fresh from training, with all that was found out on the way."""

    evaluation: Evaluation
    time_evaluation: Evaluation | None
    audit: Audit


def train(
    posts: Sequence[Post],
    model: str = catalog.DEFAULT_MODEL,
    settings: Mapping[str, Any] | None = None,
    options: TrainOptions | None = None,
    extractor: Extractor | None = None,
) -> TrainedDetector:
    options = options or TrainOptions()
    splitting.check_splittable(posts, options.split, options.folds)
    matcher = Matcher(extractor or Extractor(), options.matching)
    corpus = Corpus.prepare(posts, model, settings or {}, matcher)
    findings = audit(corpus.posts, corpus.links)
    for warning in findings.warnings():
        log.warning("%s", warning)
    trial = _Trial(corpus, options, findings)

    if options.folds:
        splits = splitting.cross_validation(corpus.posts, corpus.links, options.folds, options.seed)
        _, evaluation = trial.run(splits)
        first, none = splits[0], np.empty(0, np.int64)
        detector = trial.fit(replace(first, train=np.union1d(first.train, first.test), test=none))
    else:
        splits = [splitting.choose_split(corpus.posts, corpus.links, options.split, options.seed)]
        detector, evaluation = trial.run(splits)
    by_time = options.split == "auto" and options.time_split and not options.folds
    return TrainedDetector(
        with_figures(detector.manifest, evaluation, len(splits)),
        detector.model,
        detector.held_out,
        detector.fingerprints,
        detector.extractor,
        evaluation=evaluation,
        time_evaluation=trial.run_by_time(splits[0]) if by_time else None,
        audit=findings,
    )


@dataclass
class _Trial:
    corpus: Corpus
    options: TrainOptions
    findings: Audit

    def fit(self, split: Split) -> Detector:
        log.info(
            "The %s split: %s posts to train on, %s for validation, %s for the test.",
            split.kind,
            *(f"{len(rows):,}" for rows in (split.train, split.validation, split.test)),
        )
        options = self.options
        detector = self.corpus.fit(
            split, seed=options.seed, precision=options.precision, data=options.data_name
        )
        return detector.adjusted(prevalence=options.prevalence)

    def run(self, splits: Sequence[Split]) -> tuple[Detector, Evaluation]:
        """The last split's detector, and the figures pooled over all the splits' test posts."""
        posts, links = self.corpus.posts, self.corpus.links
        results: list[Result] = []
        for split in splits:
            detector = self.fit(split)
            for batch in in_batches(posts[row] for row in split.test):
                results += detector.score(batch)
        rows = np.concatenate([split.test for split in splits])
        training = detector.manifest.training
        return detector, measure(
            [posts[row] for row in rows],
            [result.p_fake for result in results],
            [result.verdict for result in results],
            links.subset(rows),
            overlap_in_splits(posts, links, splits).subset(rows),
            training_fake_share=training.fakes / training.posts,
            leaking_headline=training.split == "random",
            shortcuts=self.findings.shortcuts,
            notes=[
                *self.corpus.warnings,
                *dict.fromkeys(note for split in splits for note in split.notes),
            ],
            budget=self.options.budget,
            seed=self.options.seed,
        )

    def run_by_time(self, main: Split) -> Evaluation | None:
        """None without dates, or if the main split tests on the latest posts already."""
        posts = self.corpus.posts
        if not splitting.has_dates(posts):
            return None
        earlier, later = (
            [date for row in rows if (date := posts[row].date)]
            for rows in (np.concatenate([main.train, main.validation]), main.test)
        )
        if earlier and later and max(earlier) < min(later):
            return None
        try:
            split = splitting.choose_split(posts, self.corpus.links, "time", self.options.seed)
        except InputError as error:
            log.warning("There is no figure for a time split. %s", error)
            return None
        return self.run([split])[1]


def with_figures(manifest: Manifest, evaluation: Evaluation, folds: int = 1) -> Manifest:
    """Record an evaluation for the card."""
    estimates = {"": evaluation, " per picture": evaluation.per_picture}
    if evaluation.per_picture.auc == evaluation.auc:
        del estimates[" per picture"]
    figures = [
        Figure(name=title + unit, value=value, interval=getattr(estimate.intervals, name))
        for unit, estimate in estimates.items()
        for name, title in _FIGURE_NAMES.items()
        if (value := getattr(estimate, name)) is not None
    ]
    lowest_aucs = [
        estimate.intervals.auc[0] if estimate.intervals.auc else estimate.auc
        for estimate in estimates.values()
        if estimate.auc is not None
    ]
    pooled = f" Pooled over {folds} grouped folds." if folds > 1 else ""
    method = f"On {evaluation.posts:,} posts: {evaluation.description}.{pooled}"
    return manifest.model_copy(
        update={
            "figures": figures,
            "figures_method": " ".join([method, *evaluation.warnings]),
            "failed_its_test": bool(lowest_aucs) and max(lowest_aucs) <= 0.5,
        }
    )
