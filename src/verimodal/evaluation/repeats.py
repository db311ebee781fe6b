"""What recurs in the data: within it, across its splits, and under both labels."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator

import numpy as np

from verimodal.evaluation.findings import Case, Finding, count_posts, counted
from verimodal.evaluation.groups import EVERYTHING
from verimodal.evaluation.inventory import Inventory

_NOTABLE_REPEATS = 0.02
"""Fewer repeats than this share of the posts cannot move a figure much."""
_DOMINANT_SHARE = 0.05
_DOMINANT_POSTS = 10


def repeated_content(inventory: Inventory, placeholders: Container[int]) -> Iterator[Finding]:
    for kind, noun in (("picture", "a picture"), ("text", "a near-identical text")):
        cases = [
            inventory.case(inventory.tally(rows), rows, cluster)
            for cluster, rows in _recurring(inventory, placeholders)
            if (cluster is not None) == (kind == "picture")
        ]
        if not cases:
            continue
        posts = count_posts(cases)
        share = posts / len(inventory.posts)
        yield Finding(
            name=f"repeated_{kind}s",
            title=f"Repeated {kind}s",
            level="warning" if share >= _NOTABLE_REPEATS else "note",
            summary=f"{posts:,} posts ({share:.1%}) share {noun} with another post; "
            f"they have {counted(len(cases), f'distinct {kind}')} between them.",
            advice="A random split would put copies on both sides. The default split does not.",
            cases=cases,
        )


def conflicting_labels(inventory: Inventory, placeholders: Container[int]) -> Iterator[Finding]:
    cases = [
        inventory.case(
            f"One {'text' if cluster is None else 'picture'}: {inventory.tally(rows)}",
            rows,
            cluster,
        )
        for cluster, rows in _recurring(inventory, placeholders)
        if {"fake", "real"} <= {inventory.posts[row].label for row in rows}
    ]
    if cases:
        pictures = sum(case.picture is not None for case in cases)
        yield Finding(
            name="conflicting_labels",
            title="Conflicting labels",
            summary=f"Labelled both fake and real: {counted(pictures, 'picture')} and "
            f"{counted(len(cases) - pictures, 'text')}, in {count_posts(cases):,} posts.",
            advice="Check them. A true picture under a false caption is a fair conflict; "
            "the same picture and text under both labels is a labelling error.",
            cases=cases,
        )


def split_overlap(inventory: Inventory) -> Iterator[Finding]:
    """Overlap between the parts of the data's own split."""
    posts, ties = inventory.posts, inventory.ties
    parts = [post.split or "train" for post in posts]
    for part, earlier in (("test", ("train", "validation")), ("validation", ("train",))):
        rows = [row for row, own in enumerate(parts) if own == part]
        others = [row for row, own in enumerate(parts) if own in earlier]
        known = Counter(key for row in others for key in set(ties.keys(row, EVERYTHING)))
        rows_of = defaultdict(list)
        for row in rows:
            if key := next((key for key in ties.keys(row, EVERYTHING) if key in known), None):
                rows_of[key].append(row)
        if not rows_of:
            continue
        cases, by_tie = [], Counter[str]()
        for (tie, value), members in sorted(rows_of.items(), key=lambda item: -len(item[1])):
            by_tie[tie] += len(members)
            what = f"The event '{value}'" if tie == "event" else f"One {tie}"
            detail = (
                f"{what} in {counted(len(members), f'{part} post')} and "
                f"{counted(known[tie, value], 'training post')}"
            )
            cases.append(inventory.case(detail, members, int(value) if tie == "picture" else None))
        reasons = ", ".join(f"{by_tie[tie]:,} by {tie}" for tie in EVERYTHING if by_tie[tie])
        yield Finding(
            name=f"{part}_overlap",
            title=f"{part.capitalize()} posts that overlap training",
            summary=f"{by_tie.total():,} of the {len(rows):,} {part} posts of the data's own split "
            f"overlap its training posts ({reasons}).",
            advice="A figure on them measures memory. `train` keeps them out of "
            + ("its headline." if part == "test" else "validation."),
            cases=cases,
        )


def dominant_pictures(inventory: Inventory, placeholders: Container[int]) -> Iterator[Finding]:
    """Pictures with an outsize share of all posts, or of one part of the data's own split."""
    posts = inventory.posts
    found: dict[int, tuple[float, Case]] = {}
    for part in (None, "test", "validation"):
        inside = [part in (None, post.split) for post in posts]
        rows_of = {
            cluster: rows
            for cluster, everywhere in inventory.rows_of_picture.items()
            if (rows := [row for row in everywhere if inside[row]])
        }
        if not rows_of:
            continue
        total, usual = sum(inside), np.median([len(rows) for rows in rows_of.values()])
        for cluster, rows in rows_of.items():
            share = len(rows) / total
            outsize = len(rows) >= max(_DOMINANT_POSTS, 3 * usual) or share > 0.5 > 1 / len(rows)
            if cluster in placeholders or not outsize or share < _DOMINANT_SHARE:
                continue
            if share > found.get(cluster, (0,))[0]:
                scope = f"the {part}" if part else "all"
                detail = f"{share:.0%} of {scope} posts ({inventory.tally(rows)})"
                found[cluster] = share, inventory.case(detail, rows, cluster)
    if found:
        cases = [case for _, case in sorted(found.values(), key=lambda one: -one[0])]
        yield Finding(
            name="dominant_pictures",
            title="Pictures that dominate",
            summary=f"{counted(len(cases), 'picture')} with an outsize share of the posts: "
            f"{cases[0].file_name} alone is in {cases[0].detail}.",
            advice="One call on such a picture sways every figure. Read the per-picture scores.",
            cases=cases,
        )


def _recurring(
    inventory: Inventory, placeholders: Container[int]
) -> list[tuple[int | None, list[int]]]:
    """The rows of each picture (with its cluster) and text (with None) that is in several posts."""
    shared: list[tuple[int | None, list[int]]] = [
        *((c, rows) for c, rows in inventory.rows_of_picture.items() if c not in placeholders),
        *((None, rows) for rows in inventory.rows_of_text.values()),
    ]
    return sorted((one for one in shared if len(one[1]) > 1), key=lambda one: -len(one[1]))
