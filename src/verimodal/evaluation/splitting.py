"""Choosing the training, validation and test posts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.data.splits import Rows, Split, SplitKind, deal
from verimodal.evaluation.groups import CONTENT, EVERYTHING
from verimodal.evaluation.holding_out import Divider, HeldOut
from verimodal.matching.links import Links

KINDS = ("auto", "official", "grouped", "time", "random")
_TEST_SHARE = 0.2
_VALIDATION_POSTS = 150
"""Validation takes an eighth of the posts outside the test, or up to a quarter to reach this."""


def choose_split(posts: Sequence[Post], links: Links, kind: str = "auto", seed: int = 0) -> Split:
    """Split labelled posts. `auto` is the data's own split if it has one, else `grouped`."""
    check_splittable(posts, kind)
    divider = Divider(posts, links, seed)
    if kind == "official" or (kind == "auto" and has_official_split(posts)):
        return _official(posts, divider)
    if kind == "time":
        return _by_time(posts, divider)
    if kind == "random":
        return _random(divider)
    test = divider.hold_out(np.arange(len(posts)), _TEST_SHARE, "test", keep=2)
    notes = [*test.notes, *_event_notes(posts, test.held)]
    if kind == "auto" and any(post.split for post in posts):
        notes.insert(0, "The data's own split lacks test or training posts, so it was not used.")
    return _complete("grouped", divider, test.kept, test.held, notes)


def cross_validation(
    posts: Sequence[Post], links: Links, folds: int = 5, seed: int = 0
) -> list[Split]:
    """Grouped splits whose test parts cover each post once. Few groups give fewer folds."""
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    check_splittable(posts, "grouped")
    divider = Divider(posts, links, seed)
    tests = divider.folds(np.arange(len(posts)), folds)
    fewer = [f"The groups fill only {len(tests)} of {folds} folds."] if len(tests) < folds else []
    return [
        _complete("grouped", divider, test.kept, test.held, [*fewer, *test.notes]) for test in tests
    ]


def check_splittable(posts: Sequence[Post], kind: str, folds: int | None = None) -> None:
    """Refuse what no links could mend. It is quick, so it can come before the long encoding."""
    if folds and kind not in ("auto", "grouped"):
        raise InputError(f"--folds makes grouped splits. Leave out --split {kind}.")
    if kind not in KINDS:
        raise InputError(f"Unknown split '{kind}'. Choose from: {', '.join(KINDS)}.")
    if unlabelled := next((post for post in posts if post.label is None), None):
        raise InputError(f"Post {unlabelled.id} has no label. Label it fake or real, or remove it.")
    counts = Counter(post.label for post in posts)
    if min(counts["fake"], counts["real"]) < 3:
        raise InputError(
            f"The data has {counts['fake']:,} fake and {counts['real']:,} real posts. Training, "
            "validation and test each need both classes: give at least 3 posts of each, and "
            "hundreds for a useful detector."
        )
    if kind == "official" and not has_official_split(posts):
        raise InputError(
            "The data has no split of its own. Add a 'split' column that marks posts as train "
            "or test, or use --split grouped."
        )
    if kind == "time" and not has_dates(posts):
        raise InputError(
            "A time split needs dates on most posts, and not all the same. "
            "Add a 'date' column, or use --split grouped."
        )


def has_official_split(posts: Sequence[Post]) -> bool:
    parts = {post.split for post in posts}
    return "test" in parts and not parts.isdisjoint(("train", None))


def has_dates(posts: Sequence[Post]) -> bool:
    """Whether most posts are dated, and not all alike, so that a time split means something."""
    dates = [post.date for post in posts if post.date]
    return 2 * len(dates) > len(posts) and len(set(dates)) > 1


def _official(posts: Sequence[Post], divider: Divider) -> Split:
    parts = np.array([post.split or "" for post in posts])
    rest, test = np.flatnonzero(parts != "test"), np.flatnonzero(parts == "test")
    notes = []
    if unmarked := int((parts == "").sum()):
        notes.append(f"{unmarked:,} posts that the data's split does not place count as training.")
    validation = None
    if (marked := parts[rest] == "validation").any():
        validation = _official_validation(divider, rest, rest[marked])
        if validation is None:
            notes.append(
                "The data's validation posts repeat its training posts or lack a class, "
                "so validation was drawn anew from both."
            )
    return _complete("official", divider, rest, test, notes, validation)


def _official_validation(divider: Divider, rest: Rows, marked: Rows) -> HeldOut | None:
    """The data's own validation posts, less those tied to training; None if too few remain."""
    is_marked = np.isin(rest, marked)
    for ties in (EVERYTHING, CONTENT):
        groups = divider.ties.groups(rest, ties)
        clean = ~np.isin(groups, groups[~is_marked])
        kept, held = rest[~clean], rest[clean]
        if divider.is_enough(held, divider.sizes(marked) / 3) and divider.fewest_posts(kept):
            notes = []
            if moved := len(marked) - len(held):
                notes.append(f"{moved:,} validation posts overlap training and were moved there.")
            if ties == CONTENT:
                notes.append("The data's validation posts come from events also in training.")
            return HeldOut(kept, held, groups, tuple(notes))
    return None


def _by_time(posts: Sequence[Post], divider: Divider) -> Split:
    times = np.array([post.date.timestamp() if post.date else -np.inf for post in posts])
    dated = np.sort(times[np.isfinite(times)])
    # The cut moves back if the latest fifth is of one class. Equal dates stay on one side.
    second_date = dated[dated > dated[0]][0]
    cuts = [
        max(dated[int(len(dated) * (1 - share))], second_date)
        for share in (_TEST_SHARE, 0.3, 0.4, 0.5)
    ]
    cut = next(
        (
            cut
            for cut in cuts
            if divider.fewest_posts(np.flatnonzero(times >= cut))
            and divider.fewest_posts(np.flatnonzero(times < cut)) >= 2
        ),
        cuts[0],
    )
    test = np.flatnonzero(times >= cut)
    notes = [f"The test posts date from {posts[test[times[test].argmin()]].date:%Y-%m-%d} on."]
    if undated := len(posts) - len(dated):
        notes.append(f"{undated:,} posts without a date count as training.")
    return _complete("time", divider, np.flatnonzero(times < cut), test, notes)


def _random(divider: Divider) -> Split:
    """The papers' 7:1:2, blind to what posts share."""
    rows = np.arange(len(divider.is_fake))
    parts = deal(rows, divider.is_fake, (0.7, 0.1, 0.2), divider.seed)
    for members in (divider.is_fake, ~divider.is_fake):
        for part in (1, 2):
            if not (members & (parts == part)).any():
                parts[np.flatnonzero(members & (parts == 0))[0]] = part
    return Split("random", rows[parts == 0], rows[parts == 1], rows[parts == 2], rows)


def _complete(
    kind: SplitKind,
    divider: Divider,
    rest: Rows,
    test: Rows,
    notes: list[str],
    validation: HeldOut | None = None,
) -> Split:
    """Take validation from `rest`, unless it is given."""
    if divider.fewest_posts(rest) < 2:
        raise InputError(
            f"The {kind} split leaves fewer than 2 fake or 2 real posts to train on. "
            "Use --split grouped, or add posts of the rarer class."
        )
    if validation is None:
        share = float(np.clip(_VALIDATION_POSTS / divider.sizes(rest).sum(), 1 / 8, 1 / 4))
        validation = divider.hold_out(rest, share, "validation", keep=1)
    notes = [*notes, *validation.notes]
    if not divider.fewest_posts(test):
        notes.append("The test posts are all of one class, so they give no AUC.")
    groups = np.empty(len(divider.is_fake), np.int64)
    groups[rest] = validation.groups
    others = np.setdiff1d(np.arange(len(groups)), rest)
    groups[others] = validation.groups.max() + 1 + divider.ties.groups(others, EVERYTHING)
    return Split(kind, validation.kept, validation.held, test, groups, tuple(notes))


def _event_notes(posts: Sequence[Post], test: Rows) -> list[str]:
    events = Counter(post.event for post in posts if post.event)
    if len(events) < 2:
        return []
    notes = []
    largest, size = events.most_common(1)[0]
    if 2 * size > len(posts) and all(posts[row].event != largest for row in test):
        notes.append(
            f"The event '{largest}' holds {size / len(posts):.0%} of the posts. "
            "It stays out of the test, which is drawn from the other events."
        )
    if len({(post.event, post.label) for post in posts if post.event}) == len(events):
        notes.append(
            "Every event is of one class, so the figures cannot tell recognising a fake "
            "from recognising a topic."
        )
    return notes
