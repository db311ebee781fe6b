"""Checking data for what would make a detector, or its figure, misleading."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from verimodal.core.post import Post
from verimodal.evaluation import defects, repeats
from verimodal.evaluation.findings import Audit, Finding
from verimodal.evaluation.groups import EVERYTHING
from verimodal.evaluation.inventory import Inventory
from verimodal.evaluation.shortcuts import find_shortcuts
from verimodal.matching.links import Links

_RARE_CLASS = 0.1


def audit(posts: Sequence[Post], links: Links) -> Audit:
    """Run every check. Those that need labels, events or a split pass over posts without."""
    inventory = Inventory(posts, links)
    placeholders = defects.find_placeholders(inventory)
    shortcuts = find_shortcuts(inventory)
    fakes, reals = (sum(post.label == label for post in posts) for label in ("fake", "real"))
    rows_of_event: dict[str, list[int]] = defaultdict(list)
    for row, post in enumerate(posts):
        if post.event:
            rows_of_event[post.event].append(row)
    findings = [
        *(finding for _, finding in shortcuts if finding),
        *repeats.split_overlap(inventory),
        *repeats.dominant_pictures(inventory, placeholders),
        *defects.placeholder_pictures(inventory, placeholders),
        *defects.unreadable_pictures(inventory),
        *defects.reading_warnings(inventory),
        *defects.unusable_posts(inventory),
        *repeats.conflicting_labels(inventory, placeholders),
        *repeats.repeated_content(inventory, placeholders),
        *_uneven_events(inventory, rows_of_event),
        *_rare_class(fakes, reals),
    ]
    return Audit(
        posts=len(posts),
        fakes=fakes,
        reals=reals,
        with_picture=sum(map(bool, links.pictures)),
        distinct_pictures=len(inventory.rows_of_picture),
        events=len(rows_of_event),
        groups=len(np.unique(inventory.ties.groups(np.arange(len(posts)), EVERYTHING))),
        findings=sorted(findings, key=lambda finding: finding.level != "warning"),
        shortcuts=[shortcut for shortcut, _ in shortcuts],
    )


def _uneven_events(inventory: Inventory, rows_of_event: dict[str, list[int]]) -> Iterator[Finding]:
    if len(rows_of_event) < 2:
        return
    events = sorted(rows_of_event.items(), key=lambda item: -len(item[1]))
    largest, share = events[0][0], len(events[0][1]) / len(inventory.posts)
    one_class = sum(
        len({inventory.posts[row].label for row in rows} - {None}) == 1 for _, rows in events
    )
    remarks = []
    if share > 0.6:
        remarks.append(f"The event '{largest}' holds {share:.0%} of the posts.")
    if 2 * one_class > len(events):
        remarks.append(f"{one_class:,} of {len(events):,} events have posts of one class only.")
    if remarks:
        yield Finding(
            name="uneven_events",
            title="Uneven events",
            level="note",
            summary=" ".join(remarks),
            advice="A pooled figure can reflect topics. Read the AUC within events beside it.",
            cases=[inventory.case(f"{name}: {inventory.tally(r)}", r) for name, r in events],
        )


def _rare_class(fakes: int, reals: int) -> Iterator[Finding]:
    rarer, label = min((fakes, "fake"), (reals, "real"))
    if rarer < _RARE_CLASS * (fakes + reals):
        yield Finding(
            name="rare_class",
            title="A rare class",
            level="note",
            summary=f"{rarer / (fakes + reals):.1%} of the labelled posts are {label}.",
            advice="Accuracy means little here. Read average precision and the review budget.",
        )
