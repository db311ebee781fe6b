"""Printing an evaluation for people. `--json` and the report hold the rest."""

from typing import TYPE_CHECKING

from verimodal.cli.printing import plain, print_field
from verimodal.core.progress import log

if TYPE_CHECKING:
    from verimodal.evaluation.results import Estimate, Evaluation, Figures, Scores

_EVENTS_SHOWN = 6


def print_evaluation(evaluation: "Evaluation", title: str = "Test") -> None:
    """The figures go to stdout and the warnings to stderr."""
    # Whoever keeps stdout alone must still learn that a figure is not to be believed.
    doubts = {
        "NOT TO BE TRUSTED: leaked posts or a shortcut could explain it.": evaluation.inflated,
        "USELESS: it calls all posts the same, or ranks no better than chance.": evaluation.useless,
    }
    marks = [doubt for doubt, holds in doubts.items() if holds]
    if evaluation.posts:
        print_field(title, [f"{_count(evaluation)}: {evaluation.description}.", *marks])
        _print_headline(evaluation)
    else:
        print_field(title, ["No headline figure: no scored test post is new to the detector."])
    left_out = evaluation.left_out
    if left_out.total:
        shared = {
            "a picture": left_out.picture,
            "a text": left_out.text,
            "an event": left_out.event,
        }
        reasons = ", ".join(f"{count:,} {what}" for what, count in shared.items() if count)
        print_field("Left out", [f"{left_out.total:,} test posts share with training: {reasons}."])
        lookup = _brief(evaluation.all_posts.baselines.picture_lookup)
        print_field("All posts", [f"Leaking: {_brief(evaluation.all_posts)}; lookup {lookup}"])
    if evaluation.seen_pictures and evaluation.new_pictures:
        sides = {"Seen (leaking)": evaluation.seen_pictures, "New": evaluation.new_pictures}
        print_field("Pictures", [f"{n}: {_count(f)}, {_brief(f)}" for n, f in sides.items()])
    print_field("Notes", evaluation.notes)
    for warning in evaluation.warnings:
        log.warning("%s", plain(warning))


def _print_headline(evaluation: "Evaluation") -> None:
    print_field("Scores", _with_intervals(evaluation))
    if _with_intervals(evaluation.per_picture) != _with_intervals(evaluation):
        print_field("Per picture", _with_intervals(evaluation.per_picture))
    baselines, review, verdicts = evaluation.baselines, evaluation.review, evaluation.verdicts
    print_field(
        "Baselines",
        [
            f"Majority class: accuracy {_figure(baselines.majority_class.accuracy)}. "
            f"Picture lookup: {_brief(baselines.picture_lookup)}"
        ],
    )
    print_field(
        "Classes",
        [
            f"{name}: precision {_figure(one.precision)}, recall {_figure(one.recall)}, "
            f"F1 {_figure(one.f1)}"
            for name, one in (("Fake", evaluation.fake), ("Real", evaluation.real))
        ],
    )
    print_field(
        "Review",
        [
            f"The top {review.budget * 100:g}% ({review.posts:,} posts): "
            f"precision {_figure(review.precision)}, recall {_figure(review.recall)}"
        ],
    )
    given = (("likely_fake", verdicts.likely_fake), ("likely_real", verdicts.likely_real))
    right = [
        f"{name} {one.posts:,} ({one.precision:.0%} right)" for name, one in given if one.posts
    ]
    uncertain = evaluation.posts - sum(one.posts for _, one in given)
    print_field("Verdicts", [", ".join([*right, f"uncertain {uncertain:,}"])])
    print_field("Calibration", [f"Expected error {_figure(evaluation.calibration_error)}"])
    events = [
        f"{one.event}: {one.posts:,} posts ({one.fakes:,} fake), {_brief(one)}"
        for one in evaluation.events[:_EVENTS_SHOWN]
    ]
    if (more := len(evaluation.events) - _EVENTS_SHOWN) > 0:
        events.append(f"and {more:,} more in the report and in --json")
    if evaluation.within_event_auc is not None:
        events.append(f"AUC within events, per picture: {evaluation.within_event_auc:.3f}")
    print_field("Events", events)


def _figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _count(figures: "Figures") -> str:
    return f"{figures.posts:,} posts ({figures.fakes:,} fake)"


def _brief(scores: "Scores") -> str:
    auc = "" if scores.auc is None else f", AUC {scores.auc:.3f}"
    return f"accuracy {_figure(scores.accuracy)}{auc}"


def _with_intervals(estimate: "Estimate") -> list[str]:
    def one(title: str, name: str) -> str:
        interval = getattr(estimate.intervals, name)
        span = f" ({interval[0]:.3f} to {interval[1]:.3f})" if interval else ""
        return f"{title} {_figure(getattr(estimate, name))}{span}"

    return [
        f"{one('accuracy', 'accuracy')}, {one('macro-F1', 'macro_f1')}",
        f"{one('AUC', 'auc')}, {one('average precision', 'average_precision')}",
    ]
