import pytest
from copies import EDITS, as_file, captioned, photograph
from PIL import Image, ImageDraw, ImageFont, ImageOps
from screenshots import make_screenshot

from verimodal.matching.geometry import same_picture
from verimodal.matching.sketch import Sketch


def same(first, second, quality=60):
    one, other = Sketch.of(as_file(first)), Sketch.of(as_file(second, quality))
    forth, back = same_picture(one, other), same_picture(other, one)
    assert (forth is None) == (back is None)
    return forth is not None


def watermarked(picture):
    marked = picture.copy()
    font = ImageFont.load_default(44)
    ImageDraw.Draw(marked).text((10, 150), "NEWS 24 LIVE", "white", font, stroke_width=2)
    marked.paste(photograph(99).resize((90, 90)), (220, 10))
    return marked


def disc(colour, background="white", left=60):
    picture = Image.new("RGB", (200, 200), background)
    ImageDraw.Draw(picture).ellipse((left, 60, left + 70, 130), colour)
    return picture


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_copy_is_the_same_picture(edit):
    assert same(photograph(0), EDITS[edit](photograph(0)))


@pytest.mark.parametrize("dress", [captioned, watermarked, EDITS["screenshot"]])
def test_what_is_put_around_different_photographs_does_not_make_them_one(dress):
    assert not same(dress(photograph(0)), dress(photograph(1)))


def test_one_photograph_under_two_captions_is_the_same_picture():
    assert same(captioned(photograph(0)), captioned(photograph(0), "AN OLD PICTURE\nFROM 2009"))


def test_screenshots_of_text_are_the_same_only_with_the_same_words():
    def shot(words):
        return make_screenshot(None, words).image

    first = "The bridge over the river has collapsed, and the police ask everyone to stay at home"
    other = "Schools will open again on Monday after the council voted for the new budget tonight"
    assert same(shot(first), ImageOps.scale(shot(first), 0.7))
    assert not same(shot(first), shot(other))


def test_featureless_pictures_are_told_apart_by_colour():
    assert same(Image.new("RGB", (300, 200), "navy"), Image.new("RGB", (150, 100), "navy"))
    assert not same(Image.new("RGB", (300, 200), "navy"), Image.new("RGB", (300, 200), "maroon"))


def test_simple_drawings_must_agree_in_colour_as_well_as_shape():
    assert same(disc("red"), disc("red").resize((150, 150)))
    assert same(disc("red"), disc("red").convert("L"))
    assert not same(disc("red"), disc("blue"))
    assert not same(disc("red"), disc("red", "yellow"))


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (3000, 3)])
def test_odd_shapes_can_be_compared(size):
    sliver = photograph(0).resize(size)
    assert same(sliver, sliver, quality=90)
    assert not same(sliver, photograph(1))


def test_the_same_lettering_on_two_skies_is_not_the_same_picture():
    def poster(sky):
        picture = ImageOps.colorize(sky.resize((480, 360)), "navy", "orange")
        words, font = "\n".join(["they will never tell you this"] * 8), ImageFont.load_default(34)
        ImageDraw.Draw(picture).text(
            (10, 20), words, font=font, stroke_width=2, stroke_fill="black"
        )
        return picture

    dusk = Image.linear_gradient("L")
    assert same(poster(dusk), poster(dusk))
    assert not same(poster(dusk), poster(ImageOps.flip(dusk)))


def test_a_filtered_photograph_is_the_same_picture():
    assert same(photograph(0), photograph(0).point(lambda level: level * 1.3 - 10))
    vignette = Image.radial_gradient("L").resize(photograph(0).size)
    assert same(
        photograph(0), Image.composite(Image.new("RGB", vignette.size), photograph(0), vignette)
    )
