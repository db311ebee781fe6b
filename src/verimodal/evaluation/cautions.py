"""Saying in plain words when a figure should not be believed, or a detector not used."""

from collections.abc import Sequence

from verimodal.core.metrics import chance_spread
from verimodal.evaluation.findings import Shortcut, counted
from verimodal.evaluation.intervals import FEWEST_GROUPS
from verimodal.evaluation.results import Evaluation

_SHORTCUT_MARGIN = 0.02
"""A shortcut whose AUC is within this of the detector's could be all that it has learned."""
_FEW_POSTS = 20


def leak(evaluation: Evaluation, overlapping: int) -> list[str]:
    if evaluation.basis != "all" or not overlapping:
        return []
    return [
        f"This figure leaks: {overlapping:,} of {evaluation.posts:,} test posts share a picture, "
        "text or event with training, so it rewards memory and will not hold on new posts. "
        "Looking the label up by picture scores accuracy "
        f"{evaluation.baselines.picture_lookup.accuracy:.3f}. Use --split grouped."
    ]


def rival_shortcuts(evaluation: Evaluation, shortcuts: Sequence[Shortcut]) -> list[str]:
    auc = evaluation.per_picture.auc
    # Dates tell the label through their events, which is no help on events that are new.
    new_events = evaluation.basis == "new" and evaluation.events
    rivals = [
        shortcut
        for shortcut in shortcuts
        if shortcut.flagged
        and shortcut.coverage >= 0.5
        and not (shortcut.name == "date" and new_events)
        and auc is not None
        and shortcut.auc >= auc - _SHORTCUT_MARGIN
    ]
    if not rivals:
        return []
    named = "; ".join(f"{s.description} alone gives AUC {s.auc:.3f}" for s in rivals)
    return [
        f"Do not trust this figure: in this data a shortcut does as well as the detector ({named}; "
        f"the detector {auc:.3f} per picture). It may have learned how the data was collected. "
        "Collect and store both classes alike, or test on data from elsewhere."
    ]


def uselessness(evaluation: Evaluation) -> list[str]:
    auc, interval = evaluation.auc, evaluation.intervals.auc
    if auc is None:
        return []
    spread = chance_spread(evaluation.fakes, evaluation.posts - evaluation.fakes)
    # A few viral pictures can widen the interval over posts while the ranking of pictures is sure.
    intervals = filter(None, (interval, evaluation.per_picture.intervals.auc))
    ranks = max((low for low, _ in intervals), default=auc - 1.96 * spread) > 0.5
    if evaluation.fake.precision is None or evaluation.real.precision is None:
        label = "real" if evaluation.fake.precision is None else "fake"
        but = " Its ranking does help: review posts in order of p_fake."
        return [
            f"Useless{' as a classifier' if ranks else ''}: no better than calling everything "
            f"{label}, which is what it does. Its accuracy of {evaluation.accuracy:.3f} is just "
            f"the share of {label} posts.{but if ranks else ''}"
        ]
    if ranks:
        return []
    span = f" (95% interval {interval[0]:.3f} to {interval[1]:.3f})" if interval else ""
    return [
        f"Useless as far as these posts show: no better than chance, with AUC {auc:.3f}{span} "
        "where guessing gives 0.5."
    ]


def limits(evaluation: Evaluation) -> list[str]:
    """What narrows the meaning of the headline without making it wrong."""
    found = []
    posts, fakes = evaluation.posts, evaluation.fakes
    if evaluation.unscored:
        found.append(f"In no figure: {counted(evaluation.unscored, 'post')} that got no score.")
    if evaluation.basis == "none":
        why = (
            "every test post shares a picture or text with the training posts. The figure on all "
            "posts measures memory. Evaluate on posts that the detector has not seen."
            if evaluation.left_out.total
            else "no labelled post could be scored."
        )
        return [f"There is no headline figure: {why}", *found]
    if evaluation.basis == "known_events":
        found.append(
            "This figure is for known events: the test posts have new pictures and texts, but "
            "their events were in training. Expect less on a new event."
        )
    if evaluation.basis == "stock_content":
        found.append(
            "Most posts of both classes carry one text or picture that is also in training. "
            "It does not tell the classes apart, so it was not counted as overlap."
        )
    rarer, label = min((fakes, "fake"), (posts - fakes, "real"))
    if not rarer:
        found.append(f"No post behind the headline is {label}, so there is only an accuracy.")
    elif rarer < _FEW_POSTS:
        found.append(f"The figures are rough: they rest on only {counted(rarer, f'{label} post')}.")
    if evaluation.resampled is None:
        found.append(
            f"There are no intervals: resampling needs {FEWEST_GROUPS} independent groups of "
            f"posts, and these form {evaluation.groups}."
        )
    elif evaluation.events and evaluation.resampled != "events":
        found.append(
            "The events are too few to resample, so the intervals resample pictures and texts. "
            "They hold for these events; another event may fall well outside them."
        )
    return found


def weak_accuracy(evaluation: Evaluation) -> list[str]:
    posts, fakes = evaluation.posts, evaluation.fakes
    commoner, label = max((fakes, "fake"), (posts - fakes, "real"))
    if commoner == posts or (evaluation.accuracy or 0) > commoner / posts:
        return []
    return [
        f"Its accuracy is no better than calling everything {label} ({commoner / posts:.3f}). "
        "Judge it by average precision and the review budget."
    ]
