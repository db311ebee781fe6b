import sys

import pytest
from PIL import Image, ImageDraw, ImageOps
from screenshots import (
    KINDS,
    WORDS,
    make_document,
    make_meme,
    make_screenshot,
    overlap,
    textured_picture,
)

from verimodal.core.errors import MissingExtraError
from verimodal.forensics import ocr
from verimodal.forensics.ocr import Line, post_text, read_words
from verimodal.forensics.screenshot import Layout, read_layout

PICTURE = textured_picture()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize(("scale", "quality"), [(2, None), (1, 75)])
def test_the_photograph_is_found(kind, dark, scale, quality):
    shot = make_screenshot(PICTURE, kind=kind, dark=dark, scale=scale, quality=quality)
    assert overlap(read_layout(shot.image).photograph, shot.box) > 0.9


def test_black_shadows_are_not_taken_for_the_page():
    night = PICTURE.point(lambda level: 0 if level < 150 else level)
    ImageDraw.Draw(night).rectangle((0, 0, 640, 200), "black")
    night.paste(PICTURE.crop((0, 200, 640, 480)), (0, 200))
    shot = make_screenshot(night)
    assert overlap(read_layout(shot.image).photograph, shot.box) > 0.9


@pytest.mark.parametrize(
    "image", [*(make_screenshot(None, kind=kind).image for kind in KINDS), make_document()]
)
def test_text_alone_is_a_screenshot_without_a_photograph(image):
    assert read_layout(image) == Layout(photograph=None)


@pytest.mark.parametrize(
    "image",
    [
        PICTURE,
        ImageOps.expand(PICTURE, 80, "white"),
        ImageOps.pad(PICTURE, (640, 900)),
        make_meme(PICTURE),
        Image.new("RGB", (500, 500), "white"),
        Image.new("RGB", (1, 1)),
        Image.new("L", (30_000, 100)),
    ],
    ids=["plain", "framed", "letterboxed", "lettered", "blank", "dot", "strip"],
)
def test_other_pictures_are_not_screenshots(image):
    assert not read_layout(image)


def test_real_photographs_are_not_screenshots(public_data):
    paths = sorted(public_data.glob("casia1/authentic/*"))
    assert paths
    assert not [path.name for path in paths if read_layout(Image.open(path))]


def test_the_posts_words_are_read_without_the_interface_or_the_photographs_own():
    pytest.importorskip("rapidocr")
    shot = make_screenshot(make_meme(PICTURE), scale=1, quality=85)
    assert read_words(shot.image, shot.box) == WORDS
    assert read_words(Image.new("RGB", (64, 64)), None) == ""


def test_reading_without_the_extra_names_it(monkeypatch):
    ocr._engine.cache_clear()
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(MissingExtraError, match=r"\[ocr\]"):
        read_words(PICTURE, None)


def column(*texts):
    """Lines one under the other; an empty text leaves a gap."""
    return [Line(text, 10, 24 * row, 300, 24 * row + 20) for row, text in enumerate(texts) if text]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            column(
                "9:41",
                "",
                "Storm Watch @storm · 2h",
                "The bridge fell only",
                "5 hours ago",
                "",
                "12 Likes",
            ),
            "The bridge fell only 5 hours ago",
        ),
        (
            column("The bridge has fallen down", "10:32 PM · Oct 29, 2012"),
            "The bridge has fallen down",
        ),
        (column("市中心的地铁站已经", "被洪水淹没", "", "转发 12"), "市中心的地铁站已经被洪水淹没"),
        (column("9:41", "", "Shark!"), "Shark!"),
        (column("9:41", "", "Follow"), ""),
        (
            [
                *column("The bridge has fallen down today"),
                Line("Who else is on here", 500, 0, 700, 20),
            ],
            "The bridge has fallen down today",
        ),
    ],
    ids=["byline", "timestamp", "chinese", "short", "none", "sidebar"],
)
def test_post_text(lines, expected):
    assert post_text(lines) == expected
