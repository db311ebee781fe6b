"""Posts and pictures that are not what they should be: unusable, missing, or a stand-in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture
from verimodal.evaluation.findings import Case, Finding, count_posts, counted
from verimodal.evaluation.inventory import Inventory

_SPECK = 16
"""A picture with a side of no more pixels than this is a spacer or a tracking pixel."""
_BLANK = 0.998
_PLAIN = 0.5
"""A notice or an icon has this share of its pixels in one colour. Fog and night skies vary."""
_TEXTS_COMPARED = 24


def unusable_posts(inventory: Inventory) -> Iterator[Finding]:
    cases = [
        inventory.case(post.error or "No text and no readable picture.", [row])
        for row, post in enumerate(inventory.posts)
        if post.error or not (post.text.strip() or inventory.links.pictures[row])
    ]
    if cases:
        yield Finding(
            name="unusable_posts",
            title="Unusable posts",
            summary=f"{counted(len(cases), 'post')} cannot be scored or trained on.",
            advice="Mend or remove them.",
            cases=cases,
        )


def reading_warnings(inventory: Inventory) -> Iterator[Finding]:
    """What the reader had to pass over, such as a picture that a public data set lacks."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, post in enumerate(inventory.posts):
        for warning in dict.fromkeys(post.warnings):
            rows_of[warning].append(row)
    if rows_of:
        ordered = sorted(rows_of.items(), key=lambda item: -len(item[1]))
        cases = [inventory.case(warning, rows) for warning, rows in ordered]
        yield Finding(
            name="reading_warnings",
            title="Posts read with a warning",
            summary=f"{counted(count_posts(cases), 'post')} read with a warning, "
            f"most often: {cases[0].detail}",
            advice="These posts are used as far as they could be read.",
            cases=cases,
        )


def unreadable_pictures(inventory: Inventory) -> Iterator[Finding]:
    rows_of: dict[ImageRef, list[int]] = defaultdict(list)
    for row, post in enumerate(inventory.posts):
        for index, ref in enumerate(() if post.error else post.images):
            if index not in inventory.links.picture_indexes[row]:
                rows_of[ref].append(row)
    cases: dict[str, list[Case]] = defaultdict(list)
    for ref, rows in sorted(rows_of.items(), key=lambda item: -len(item[1])):
        try:
            open_picture(ref, at_least=_SPECK)
        except PictureError as error:
            case = inventory.case(str(error), rows).model_copy(update={"picture": ref.name})
            cases["missing" if _is_missing(ref) else "unreadable"].append(case)
    advice = {
        "missing": "Check the paths, or give --image-root. These posts are judged without them.",
        "unreadable": "Download or copy them again. These posts are judged without them.",
    }
    for kind, found in sorted(cases.items()):
        yield Finding(
            name=f"{kind}_pictures",
            title=f"{kind.capitalize()} pictures",
            summary=f"{counted(len(found), f'{kind} picture')} in "
            f"{counted(count_posts(found), 'post')}.",
            advice=advice[kind],
            cases=found,
        )


def find_placeholders(inventory: Inventory) -> dict[int, str]:
    """The picture clusters that stand in for a lost picture, each with the reason.

    A viral graphic is plain and repeated too, but its posts talk of the same thing or event.
    """
    found = {}
    usual_likeness = _likeness(inventory, range(len(inventory.posts)))
    several_events = len({post.event for post in inventory.posts}) > 1
    for cluster, rows in inventory.rows_of_picture.items():
        ref = inventory.commonest_file(cluster, rows)
        if (info := inventory.header(ref)) is None:
            continue
        size = f"{info.width}×{info.height}"
        # A blank picture compresses to next to nothing, so most files need no decoding.
        may_be_blank = info.file_bytes < 4096 + info.width * info.height / 20
        plainness = _plainness(ref) if may_be_blank or len(rows) > 1 else 0
        events = {inventory.posts[row].event for row in rows}
        of_one_event = several_events and len(events) == 1 and None not in events
        if min(info.width, info.height) <= _SPECK or plainness >= _BLANK:
            found[cluster] = f"A blank or tiny picture of {size}"
        elif (
            plainness >= _PLAIN
            and len(rows) >= (2 if info.width * info.height < 200 * 200 else 3)
            and not of_one_event
            and _likeness(inventory, rows) <= 1.5 * usual_likeness + 0.02
        ):
            found[cluster] = f"A plain graphic of {size} under unrelated texts"
    return found


def placeholder_pictures(inventory: Inventory, placeholders: dict[int, str]) -> Iterator[Finding]:
    cases = [
        inventory.case(f"{why}: {inventory.tally(rows)}", rows, cluster)
        for cluster, why in placeholders.items()
        for rows in [inventory.rows_of_picture[cluster]]
    ]
    if cases:
        yield Finding(
            name="placeholder_pictures",
            title="Placeholder pictures",
            summary=f"{counted(count_posts(cases), 'post')} with a placeholder, such as a blank "
            "or an 'image not found' notice, in place of a picture.",
            advice="Empty these picture cells. A model would learn whose pictures get deleted.",
            cases=sorted(cases, key=lambda case: -len(case.posts)),
        )


def _is_missing(ref: ImageRef) -> bool:
    try:
        return isinstance(ref.content, Path) and not ref.content.exists()
    except OSError:
        return False


def _plainness(ref: ImageRef) -> float:
    """The share of pixels that have about the median colour."""
    try:
        picture = open_picture(ref, at_least=96)
    except PictureError:
        return 0.0
    pixels = np.asarray(picture, np.int16).reshape(-1, 3)
    return float(np.mean(np.abs(pixels - np.median(pixels, axis=0)).max(axis=1) <= 2))


def _likeness(inventory: Inventory, rows: Sequence[int]) -> float:
    """The mean overlap of letter sequences between texts drawn evenly from these rows."""
    drawn = rows[:: max(1, len(rows) // _TEXTS_COMPARED)][:_TEXTS_COMPARED]
    texts = (inventory.posts[row].text[:500].casefold() for row in drawn)
    grams = [{text[at : at + 4] for at in range(len(text) - 3)} for text in texts]
    overlaps = [len(a & b) / len(a | b) for a, b in combinations(grams, 2) if a and b]
    return fmean(overlaps) if overlaps else 0.0
