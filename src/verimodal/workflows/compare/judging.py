"""From the models' scores to the comparison, with what a reader needs to weigh it."""

from collections.abc import Mapping

import numpy as np

from verimodal.data.splits import Rows
from verimodal.evaluation.comparison import Comparison, Judge, Line, Metric, Outcome, Summary
from verimodal.evaluation.groups import Ties, fake_labels
from verimodal.evaluation.headline import choose_headline, overlap_in_splits
from verimodal.workflows.compare.arena import Arena


def judge(
    arena: Arena, outcomes: Mapping[str, Outcome], metric: Metric, title: str
) -> tuple[Comparison, Rows]:
    """Also gives the rows behind the headline."""
    posts, tested = arena.posts, arena.tested
    overlap = overlap_in_splits(posts, arena.links, arena.splits)
    headline = choose_headline(
        fake_labels(posts)[tested],
        np.ones(len(tested), bool),
        arena.links.subset(tested),
        overlap.subset(tested),
        leaking=False,
    )
    clean = tested[headline.included]
    overlapping = len(tested) - len(clean)
    leaking = arena.splits[0].kind == "random" and overlapping > 0

    majority = np.full(len(posts), np.mean([arena.fake_share(split) for split in arena.splits]))
    references = {"majority class": Outcome({0: majority})}
    if overlap.picture.any():
        seen = overlap.picture_fake_share
        references["picture lookup"] = Outcome({0: np.where(np.isnan(seen), majority, seen)})

    ties = Ties(posts, arena.links)
    rows, other_rows = (tested, clean) if leaking else (clean, tested)
    summaries: dict[str, Summary] = {}
    others: dict[str, Summary] = {}
    best, warnings = None, []
    notes = [f"On {len(rows):,} {'test posts' if leaking else headline.description}."]
    if len(rows):
        main = Judge(ties, rows, metric)
        summaries, best = main.summarise(outcomes, references)
        notes.append(_method(main))
    if empty := arena.empty_test_posts:
        notes.append(f"Left out: {empty:,} test posts with neither text nor a readable picture.")
    if len(arena.splits) > 1 and ties.has(tested, "event"):
        notes.append(
            "Folds of whole events differ in their share of fakes, which can push a pooled AUC "
            "below 0.5. The AUC within events is free of that."
        )
    if overlapping and len(other_rows):
        others = Judge(ties, other_rows, metric).summarise(outcomes, references)[0]
    if leaking:
        warnings.append(
            f"These figures leak: {overlapping:,} of {len(tested):,} test posts repeat a picture, "
            f"text or event of training. The leak-free column is on the other {len(clean):,}."
        )
    elif overlapping:
        notes.append(f"{overlapping:,} test posts overlap training and are left out.")
    lines = [
        Line(
            name=name,
            is_reference=name in references,
            headline=summaries.get(name),
            all_posts=None if leaking else others.get(name),
            leak_free=others.get(name) if leaking else None,
            parameters=outcome.parameters,
            seconds=outcome.seconds,
        )
        for name, outcome in {**outcomes, **references}.items()
    ]
    comparison = Comparison(
        title=title,
        metric=metric,
        best=best,
        posts=len(rows),
        test_posts=len(tested),
        leaking=leaking,
        lines=lines,
        notes=[*notes, *arena.notes],
        warnings=warnings,
    )
    return comparison, rows


def _method(main: Judge) -> str:
    spread = "± is the standard deviation over seeds."
    if not main.has_intervals:
        return f"{spread} There are too few independent groups for intervals or tests."
    groups = f"{len(np.unique(main.groups)):,} {'events' if main.by_events else 'groups of posts'}"
    return (
        f"{spread} Intervals resample {groups} and the seeds. p is a paired bootstrap test "
        "against the best, with Holm's correction. Seconds are for one fit, without encoding."
    )
