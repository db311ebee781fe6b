import numpy as np
import pytest
from forgeries import SOURCE, TARGET, clone, saved
from PIL import ImageDraw
from screenshots import make_document, make_meme, make_screenshot, textured_picture

from verimodal.forensics import copy_move
from verimodal.forensics.exhibit import Exhibit
from verimodal.forensics.finding import NotApplicable

PICTURE = textured_picture(size=(480, 360))


def examined(image):
    return copy_move.examine(Exhibit(saved(image, quality=85), 0))


def centres(copy):
    return np.array(sorted(np.reshape(box, (2, 2)).mean(axis=0).tolist() for box in copy["boxes"]))


@pytest.mark.parametrize(
    ("edit", "scale", "degrees"),
    [
        ("moved", 1, 0),
        ("mirrored", 1, 0),
        ("shrunk", 1.25, 0),
        ("enlarged", 1.25, 0),
        ("turned", 1, 25),
    ],
)
def test_a_copy_is_found_placed_and_described(edit, scale, degrees):
    finding = examined(clone(PICTURE, edit))
    assert finding.signal.flagged
    [copy] = finding.signal.facts["copies"]
    assert centres(copy) == pytest.approx(np.array([SOURCE, TARGET]), abs=0.03)
    assert copy["mirrored"] == (edit == "mirrored")
    assert max(copy["scale"], 1 / copy["scale"]) == pytest.approx(scale, abs=0.03)
    assert abs(copy["degrees"]) == pytest.approx(degrees, abs=1)
    assert finding.overlay.size == PICTURE.size


def test_an_untouched_picture_is_not_flagged():
    finding = examined(PICTURE)
    assert finding.signal.flagged is False
    assert finding.overlay is None


def test_straight_edges_are_no_copy():
    railings = PICTURE.copy()
    for x in range(20, 480, 40):
        ImageDraw.Draw(railings).line((x, 0, x, 360), "black", 4)
    assert examined(railings).signal.flagged is False


@pytest.mark.parametrize("style", ["outlined", "plain", "bar"])
def test_a_memes_letters_and_icons_are_no_copy(style):
    assert examined(make_meme(textured_picture(), style)).signal.flagged is False


def test_a_copy_under_a_memes_letters_is_still_found():
    assert examined(make_meme(clone(PICTURE), "outlined", "THE SHARK THE SHARK")).signal.flagged


def test_a_photographed_document_is_no_copy():
    assert examined(make_document(24, PICTURE)).signal.flagged is False


def test_only_the_photograph_in_a_screenshot_is_searched():
    assert examined(make_screenshot(PICTURE).image).signal.flagged is False
    shot = make_screenshot(clone(PICTURE))
    [copy] = examined(shot.image).signal.facts["copies"]
    corner, size = np.array(shot.box[:2]), np.subtract(shot.box[2:], shot.box[:2])
    assert centres(copy) == pytest.approx(corner + size * [SOURCE, TARGET], abs=0.03)


def test_a_screenshot_of_text_is_not_applicable():
    with pytest.raises(NotApplicable, match="letters"):
        examined(make_screenshot(None).image)
