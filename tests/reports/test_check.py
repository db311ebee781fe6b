from datetime import UTC, datetime
from html.parser import HTMLParser

import pytest
from PIL import Image

from verimodal.core.result import Concept, Match, Region, Result, Screenshot, Signal, Word
from verimodal.detection.inspection import Inspection, PictureView
from verimodal.reports.check import check_fragment, check_page
from verimodal.reports.check_parts import Span, highlighted

MARKUP = '"><script>alert(1)</script><img src=x onerror=alert(1)>'
DETAILS = {"model": "aligned", "trained_on": "some posts", "limits": ["It checks no facts."]}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements, self._pieces = [], []
        self.feed(source)
        self.text = " ".join("".join(self._pieces).split())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self._pieces.append(data)


def full_inspection(text):
    """Every kind of evidence, with `text` wherever a user's or a file's words can be."""
    picture = Image.new("RGB", (200, 100), "teal")
    result = Result(
        id=text,
        p_fake=0.834,
        verdict="likely_fake",
        reason="It looks doctored.",
        warnings=[text],
        consistency=0.1,
        similarity=0.4,
        attention={"text": 0.7, "picture": 0.3},
        words=[Word(word=text[:10], start=0, end=10, weight=0.5)],
        regions=[Region(picture=1, box=(0.25, 0.5, 0.75, 1), weight=0.2)],
        concepts=[Concept(name="meme", description=text, picture=1, weight=1)],
        signals=[
            Signal(name="ela", picture=1, flagged=None, detail="For the eye only."),
            Signal(name="metadata", picture=1, flagged=True, detail=text, facts={"software": text}),
        ],
        screenshots=[Screenshot(picture=1, crop=(0, 0.1, 1, 0.9), text=text)],
        matches=[
            Match(
                id=text,
                kind="picture",
                picture=1,
                score=1,
                text=text,
                label="fake",
                date=datetime(2012, 10, 9, tzinfo=UTC),
                source=text,
                note=text,
            )
        ],
        searched=1200,
    )
    return Inspection(result, text, [PictureView(1, text, picture, {"ela": picture})])


def test_the_page_gives_the_verdict_its_limits_and_the_evidence():
    page = Page(check_page(full_inspection("Shark seen on the highway"), DETAILS))
    for words in (
        "Likely fake",
        "83% estimated chance",
        "It checks no facts.",
        "Judged fake",
        "Posted 9 October 2012",
        "Searched 1,200 local posts, not the web.",
        "The text does not describe the picture",
        "read from a screenshot",
        "In 1 archived post, as early as 9 October 2012; 1 judged fake.",
        "Look closer Metadata",
        "For the eye only.",
    ):
        assert words in page.text
    region = next(found for tag, found in page.elements if tag == "rect" and "x" in found)
    assert [float(region[side]) for side in ("x", "y", "width", "height")] == [50, 50, 100, 50]


def test_markup_stays_text_and_nothing_is_loaded_from_elsewhere():
    page = Page(check_page(full_inspection(MARKUP), DETAILS))
    assert MARKUP in page.text
    for tag, attributes in page.elements:
        assert tag not in ("script", "link") and "onerror" not in attributes
        assert attributes.get("src", attributes.get("href", "data:")).startswith("data:")


def test_the_fragment_has_no_inline_style_which_the_desk_would_block():
    page = Page(check_fragment(full_inspection("Shark seen on the highway"), DETAILS))
    assert not [tag for tag, attributes in page.elements if "style" in (tag, *attributes)]


@pytest.mark.parametrize(("p_fake", "shown"), [(0.001, "Under 1%"), (0.999, "Over 99%")])
def test_a_probability_is_never_rounded_to_certainty(p_fake, shown):
    result = Result(id="1", p_fake=p_fake, verdict="uncertain", reason="Why.")
    assert shown in Page(check_page(Inspection(result, "words", []), DETAILS)).text


def test_a_post_that_failed_shows_its_error_and_no_probability():
    text = Page(check_page(Inspection(Result(id="1", error="No text."), "", []), DETAILS)).text
    assert "Could not be checked No text." in text
    assert "estimated chance" not in text


def test_highlighting_keeps_every_character_once_even_where_words_overlap():
    words = [
        Word(word="on", start=8, end=10, weight=-0.05),
        Word(word="shark", start=2, end=7, weight=0.5),
        Word(word="ark", start=4, end=7, weight=0.2),
    ]
    assert highlighted("🦈 shark on it", words) == [
        Span("🦈 "),
        Span("shark", "raises strength-3"),
        Span(" "),
        Span("on", "lowers strength-1"),
        Span(" it"),
    ]
