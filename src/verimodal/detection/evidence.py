"""Gathering the evidence for one scored post."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any, TypeVar

from verimodal.core.errors import PictureError
from verimodal.core.post import Post
from verimodal.core.result import Concept, Region, Result, Word
from verimodal.data.images import open_picture
from verimodal.detection.inspection import PictureView
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.forensics.examine import examine
from verimodal.models.base import Model

_Weighted = TypeVar("_Weighted", Word, Region, Concept)
_VIEW_SIDE = 1600


def add_explanation(
    result: Result, model: Model[Any], post: EncodedPosts, extractor: Extractor, slope: float
) -> None:
    """`slope` turns the model's own scores into calibrated log-odds."""

    def calibrated(found: list[_Weighted] | None) -> list[_Weighted] | None:
        return found and [one.model_copy(update={"weight": one.weight * slope}) for one in found]

    explanation = model.explain(post, extractor)
    result.consistency = explanation.consistency
    result.similarity = explanation.similarity
    result.attention = explanation.attention
    result.words = calibrated(explanation.words)
    result.concepts = calibrated(explanation.concepts)
    regions = calibrated(explanation.regions)
    result.regions = regions and [_in_whole_picture(region, post) for region in regions]


def add_signals(result: Result, post: Post, *, views: bool) -> list[PictureView]:
    """Examine each readable picture whole, since a crop has no metadata or JPEG grid."""
    result.signals, shown = [], []
    for index, ref in enumerate(post.images):
        whole = replace(ref, crop=None)
        try:
            findings = examine(whole, index)
        except PictureError:
            continue  # The result's warnings name it.
        result.signals += [finding.signal for finding in findings]
        if views:
            overlays = {one.signal.name: one.overlay for one in findings if one.overlay}
            image = open_picture(whole, at_least=_VIEW_SIDE)
            # A report gets passed on, so it does not show the user's folders.
            shown.append(PictureView(index, PurePath(whole.name).name, image, overlays))
    if result.verdict != "likely_fake" and any(signal.flagged for signal in result.signals):
        result.reason = f"{result.reason} But a signal is flagged, which the score leaves out."
    return shown


def _in_whole_picture(region: Region, post: EncodedPosts) -> Region:
    left, top, right, bottom = post.posts[0].images[region.picture].crop or (0, 0, 1, 1)
    x0, y0, x1, y1 = region.box
    width, height = right - left, bottom - top
    box = (left + x0 * width, top + y0 * height, left + x1 * width, top + y1 * height)
    return region.model_copy(update={"box": box})
