"""Measuring predictions against labels, with all that is needed to judge the figure."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from verimodal.core import metrics
from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.result import Verdict
from verimodal.data.splits import Rows
from verimodal.evaluation import cautions
from verimodal.evaluation.findings import Shortcut
from verimodal.evaluation.groups import Ties, fake_labels
from verimodal.evaluation.headline import choose_headline
from verimodal.evaluation.intervals import FEWEST_GROUPS, Scorer
from verimodal.evaluation.results import (
    Baselines,
    Cases,
    ClassFigures,
    Evaluation,
    EventFigures,
    Figures,
    Review,
    VerdictFigures,
    Verdicts,
)
from verimodal.matching.fingerprints import Overlap
from verimodal.matching.links import Links


def measure(
    posts: Sequence[Post],
    p_fake: Sequence[float | None] | NDArray[np.float64],
    verdicts: Sequence[Verdict | None],
    links: Links,
    overlap: Overlap,
    *,
    training_fake_share: float,
    leaking_headline: bool = False,
    shortcuts: Sequence[Shortcut] = (),
    notes: Sequence[str] = (),
    budget: float = 0.05,
    seed: int = 0,
) -> Evaluation:
    """Evaluate test posts. The first five arguments run in parallel; `p_fake` is None or NaN for
    a post that could not be scored. To pool folds, give every post with the score of the fold
    that tested it, and `headline.overlap_in_splits`.
    """
    if not 0 < budget <= 1:
        raise InputError(f"The review budget is a share above 0 and up to 1, not {budget}.")
    test = _TestPosts(
        posts, np.array(p_fake, np.float64), links, overlap, training_fake_share, seed
    )
    labelled = np.array([post.label is not None for post in posts], bool)
    scored = labelled & np.isfinite(test.p_fake)
    headline = choose_headline(test.is_fake, scored, links, overlap, leaking=leaking_headline)
    rows = np.flatnonzero(headline.included)
    is_fake, scores = test.is_fake[rows], test.p_fake[rows]
    called, given = scores >= 0.5, [verdicts[row] for row in rows.tolist()]
    reviewed = min(max(round(budget * len(rows)), 1), len(rows))
    precision, recall = metrics.within_budget(is_fake, scores, reviewed)
    events, within_event_auc = by_event(test.ties, rows, test.p_fake)
    seen = np.flatnonzero(scored & overlap.picture)
    unseen = np.flatnonzero(scored & ~overlap.picture)
    overlapping = int((scored & overlap.any).sum())
    if unlabelled := int((~labelled).sum()):
        notes = [*notes, f"{unlabelled:,} posts have no label and are in no figure."]

    evaluation = Evaluation(
        **dict(test.figures(rows, headline.description)),
        basis=headline.basis,
        fake=ClassFigures(**metrics.class_scores(is_fake, called)._asdict()),
        real=ClassFigures(**metrics.class_scores(~is_fake, ~called)._asdict()),
        confusion=metrics.confusion(is_fake, called)._asdict(),
        review=Review(budget=budget, posts=reviewed, precision=precision, recall=recall),
        calibration_error=metrics.calibration_error(is_fake, scores),
        verdicts=_verdicts(is_fake, given),
        events=events,
        within_event_auc=within_event_auc,
        test_posts=int(labelled.sum()),
        unscored=int((labelled & ~scored).sum()),
        left_out=headline.left_out,
        all_posts=test.figures(
            np.flatnonzero(scored),
            f"all test posts, of which {overlapping:,} overlap training"
            + (" (leaking)" if overlapping else ""),
        ),
        seen_pictures=test.figures(seen, "posts with a picture seen in training (leaking)")
        if len(seen)
        else None,
        new_pictures=test.figures(unseen, "posts with no picture seen in training")
        if len(unseen)
        else None,
        useless=False,
        inflated=False,
        warnings=[],
        notes=list(notes),
        cases=Cases([posts[row] for row in rows.tolist()], scores, given, links.subset(rows)),
    )
    useless = cautions.uselessness(evaluation)
    inflated = cautions.leak(evaluation, overlapping)
    if not useless:
        inflated += cautions.rival_shortcuts(evaluation, shortcuts)
    evaluation.useless, evaluation.inflated = bool(useless), bool(inflated)
    evaluation.warnings = [
        *inflated,
        *(useless or cautions.weak_accuracy(evaluation)),
        *cautions.limits(evaluation),
    ]
    return evaluation


class _TestPosts:
    def __init__(
        self,
        posts: Sequence[Post],
        p_fake: NDArray[np.float64],
        links: Links,
        overlap: Overlap,
        training_fake_share: float,
        seed: int,
    ) -> None:
        self.ties = Ties(posts, links)
        self.is_fake = fake_labels(posts)
        self.p_fake = p_fake
        self.majority = np.full(len(posts), training_fake_share)
        self.lookup = np.where(
            np.isnan(overlap.picture_fake_share), self.majority, overlap.picture_fake_share
        )
        self.seed = seed
        self._measured: dict[bytes, Figures] = {}

    def figures(self, rows: Rows, description: str) -> Figures:
        """Without overlap, the headline, all posts and new pictures are the same rows."""
        if (key := rows.tobytes()) not in self._measured:
            self._measured[key] = self._measure(rows)
        return self._measured[key].model_copy(update={"description": description})

    def _measure(self, rows: Rows) -> Figures:
        is_fake = self.is_fake[rows]
        scorer = Scorer(is_fake, self.p_fake[rows])
        groups, are_events = self.ties.independent_groups(rows)
        count = len(np.unique(groups))
        per_post = scorer.estimate(groups, self.seed)
        weights = self.ties.links.subset(rows).weights()
        return Figures(
            **dict(per_post),
            description="",
            posts=len(rows),
            fakes=int(is_fake.sum()),
            groups=count,
            resampled=("events" if are_events else "pictures and texts")
            if count >= FEWEST_GROUPS
            else None,
            per_picture=per_post
            if np.all(weights == 1)
            else scorer.estimate(groups, self.seed, weights),
            baselines=Baselines(
                majority_class=Scorer(is_fake, self.majority[rows]).scores(),
                picture_lookup=Scorer(is_fake, self.lookup[rows]).scores(),
            ),
        )


def by_event(
    ties: Ties, rows: Rows, p_fake: NDArray[np.float64]
) -> tuple[list[EventFigures], float | None]:
    """Each event's figures, largest first, and their AUCs averaged by inverse variance."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        if event := ties.posts[row].event:
            rows_of[event].append(row)
    events, total, evidence = [], 0.0, 0.0
    for event, members in sorted(rows_of.items(), key=lambda item: -len(item[1])):
        is_fake, weights = (
            fake_labels([ties.posts[row] for row in members]),
            ties.links.subset(members).weights(),
        )
        scorer = Scorer(is_fake, p_fake[members])
        per_picture = scorer.scores(weights)
        events.append(
            EventFigures(
                **dict(scorer.scores()),
                event=event,
                posts=len(members),
                fakes=int(is_fake.sum()),
                per_picture=per_picture,
            )
        )
        if per_picture.auc is not None:
            worth = weights[is_fake].sum() * weights[~is_fake].sum() / weights.sum()
            total, evidence = total + worth * per_picture.auc, evidence + worth
    return events, metrics.ratio(total, evidence)


def _verdicts(is_fake: NDArray[np.bool_], verdicts: list[Verdict | None]) -> Verdicts:
    def figures(verdict: Verdict, in_class: NDArray[np.bool_]) -> VerdictFigures:
        given = [one == verdict for one in verdicts]
        precision, recall, _ = metrics.class_scores(in_class, given)
        return VerdictFigures(posts=sum(given), precision=precision, recall=recall)

    fake, real = figures("likely_fake", is_fake), figures("likely_real", ~is_fake)
    coverage = metrics.ratio(fake.posts + real.posts, len(verdicts))
    return Verdicts(coverage=coverage, likely_fake=fake, likely_real=real)
