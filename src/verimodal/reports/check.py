"""The evidence on one post: a page of its own for `check --report`, a fragment for the desk."""

from typing import TYPE_CHECKING, Any

from verimodal.detection.inspection import Inspection
from verimodal.reports.check_parts import (
    VERDICT_TITLES,
    highlighted,
    match_cards,
    picture_panel,
    strongest_words,
)
from verimodal.reports.pages import render

if TYPE_CHECKING:
    from verimodal.archive.store import Archive


def check_page(
    inspection: Inspection, detector_details: dict[str, Any], archive: "Archive | None" = None
) -> str:
    """One self-contained page. With `archive`, earlier posts are shown with their pictures."""
    return render("check.html", whole_page=True, **_values(inspection, detector_details, archive))


def check_fragment(
    inspection: Inspection, detector_details: dict[str, Any], archive: "Archive | None" = None
) -> str:
    """The page's content alone. It has no script and no inline style."""
    return render(
        "check/evidence.html", whole_page=False, **_values(inspection, detector_details, archive)
    )


def _values(
    inspection: Inspection, detector_details: dict[str, Any], archive: "Archive | None"
) -> dict[str, object]:
    result = inspection.result
    return {
        "result": result,
        "title": VERDICT_TITLES[result.verdict],
        "detector": detector_details,
        "text": inspection.text,
        "spans": highlighted(inspection.text, result.words or []),
        "words": strongest_words(result.words or []),
        "pictures": [picture_panel(view, result) for view in inspection.pictures],
        "cards": match_cards(inspection, archive),
    }
