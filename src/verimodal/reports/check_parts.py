"""A result's evidence, arranged for the check report's templates."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from verimodal.core.errors import InputError
from verimodal.core.post import Box, ImageRef
from verimodal.core.result import Match, Region, Result, Signal, Verdict, Word
from verimodal.data.images import open_picture
from verimodal.detection.inspection import Inspection, PictureView
from verimodal.reports.pages import picture_uri

if TYPE_CHECKING:
    from verimodal.archive.store import Archive

VERDICT_TITLES: dict[Verdict | None, str] = {
    "likely_fake": "Likely fake",
    "likely_real": "Likely real",
    "uncertain": "Uncertain",
    None: "Could not be checked",
}
_SIGNAL_TITLES = {
    "ela": "Error levels",
    "jpeg_quality": "JPEG quality",
    "ela_series": "Error series",
    "jpeg_ghosts": "JPEG ghosts",
    "copy_move": "Copied areas",
    "content_credentials": "Content Credentials",
}
_VIEWER_SIDE = 1600
_CARD_SIDE = 480
_WORDS_LISTED = 5
# In log-odds. The scale is the same for all posts, so that faint evidence looks faint.
_STRENGTH_STEPS = (0.1, 0.4)


@dataclass(frozen=True)
class Span:
    text: str
    tone: str | None = None


@dataclass(frozen=True)
class Layer:
    title: str
    uri: str
    signal: Signal | None


@dataclass(frozen=True)
class PicturePanel:
    index: int
    name: str
    size: tuple[int, int]
    uri: str
    crop: Box | None
    regions: list[tuple[Region, str]]
    layers: list[Layer]
    findings: list[tuple[str, Signal]]


@dataclass(frozen=True)
class MatchCard:
    match: Match | None
    """None for the checked post itself."""
    uri: str | None


def tone(weight: float) -> str:
    """The classes that colour a word or a region."""
    strength = 1 + sum(abs(weight) >= step for step in _STRENGTH_STEPS)
    return f"{'raises' if weight > 0 else 'lowers'} strength-{strength}"


def highlighted(text: str, words: Sequence[Word]) -> list[Span]:
    """The whole text, cut at the words that moved the score."""
    spans, position = [], 0
    for word in sorted(words, key=lambda word: word.start):
        if word.weight and word.start >= position:
            spans.append(Span(text[position : word.start]))
            spans.append(Span(text[word.start : word.end], tone(word.weight)))
            position = word.end
    return [span for span in (*spans, Span(text[position:])) if span.text]


def strongest_words(words: Sequence[Word]) -> dict[str, list[str]]:
    ranked = sorted(words, key=lambda word: -abs(word.weight))
    return {
        direction: list(dict.fromkeys(w.word for w in ranked if w.weight * sign > 0))[
            :_WORDS_LISTED
        ]
        for direction, sign in (("raises", 1), ("lowers", -1))
    }


def picture_panel(view: PictureView, result: Result) -> PicturePanel:
    signals = {one.name: one for one in result.signals or [] if one.picture == view.index}
    crops = {one.picture: one.crop for one in result.screenshots or []}
    # A signal that is only a picture has its words under that picture, and needs no row.
    listed = [s for s in signals.values() if s.flagged is not None or s.name not in view.overlays]
    flagged_first = sorted(listed, key=lambda signal: not signal.flagged)
    return PicturePanel(
        index=view.index,
        name=view.name,
        size=view.image.size,
        uri=picture_uri(view.image, _VIEWER_SIDE),
        crop=crops.get(view.index),
        regions=[(r, tone(r.weight)) for r in result.regions or [] if r.picture == view.index],
        layers=[
            Layer(_signal_title(name), picture_uri(overlay, _VIEWER_SIDE), signals.get(name))
            for name, overlay in view.overlays.items()
        ],
        findings=[(_signal_title(signal.name), signal) for signal in flagged_first],
    )


def match_cards(inspection: Inspection, archive: "Archive | None") -> list[MatchCard]:
    """The checked post, then the earlier ones; nothing if there are none."""
    if not (matches := inspection.result.matches):
        return []
    best = next((match.picture for match in matches if match.picture is not None), None)
    own = next((view for view in inspection.pictures if best in (None, view.index)), None)
    return [
        MatchCard(None, picture_uri(own.image, _CARD_SIDE) if own else None),
        *(MatchCard(match, _archived_picture(match, archive)) for match in matches),
    ]


def _archived_picture(match: Match, archive: "Archive | None") -> str | None:
    if archive is None or match.archived_picture is None:
        return None
    try:
        ref = ImageRef(match.id, archive.picture(match.archived_picture))
        return picture_uri(open_picture(ref, at_least=_CARD_SIDE), _CARD_SIDE)
    except InputError:  # It was removed since the search; its text and date still stand.
        return None


def _signal_title(name: str) -> str:
    return _SIGNAL_TITLES.get(name, name.replace("_", " ").capitalize())
