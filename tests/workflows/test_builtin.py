import io
from collections import Counter
from pathlib import Path

import pytest
from screenshots import make_screenshot

import verimodal
from verimodal.data.images import open_picture
from verimodal.detection.detector import BUILT_IN
from verimodal.models.aligned.bank import PICTURE_CONCEPTS
from verimodal.workflows import builtin

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def detector():
    return verimodal.load()


@pytest.fixture(scope="module")
def cat():
    return next(post for post in verimodal.read(EXAMPLES / "posts.csv") if "tabby" in post.text)


def test_it_is_under_two_megabytes():
    assert 0 < sum(file.stat().st_size for file in BUILT_IN.iterdir()) < 2_000_000


def test_it_was_rebuilt_after_the_last_change_to_its_limits_or_the_bank(detector):
    manifest = detector.manifest
    assert (manifest.says_real, manifest.reads_screenshots) == (False, True)
    assert (manifest.limits, manifest.training.data) == (builtin.LIMITS, builtin.OPTIONS.data_name)
    phrases = [tuple(concept["phrases"]) for concept in manifest.state["pictures"]]
    assert phrases == [concept.phrases for concept in PICTURE_CONCEPTS]
    assert "AUC per picture, within events" in [figure.name for figure in manifest.figures]


def test_the_sample_keeps_every_picture_and_few_posts_of_a_viral_one(public_data):
    posts = builtin.read_mediaeval(public_data / "mediaeval")
    assert len({picture for post in posts for picture in post.images}) == 381
    alone = Counter(post.images for post in posts if len(post.images) == 1)
    assert max(alone.values()) == builtin.POSTS_PER_PICTURE


@pytest.mark.real_encoders
def test_an_honest_photograph_is_uncertain_and_fits_its_caption(detector, cat):
    result = detector.check(cat.text, cat.images)
    assert result.verdict == "uncertain"
    assert "origin is unchecked" in result.reason
    assert result.consistency > 0.9
    assert detector.check("A rocket on its launch pad", cat.images).consistency < 0.1


@pytest.mark.real_encoders
@pytest.mark.parametrize("with_photograph", [True, False])
def test_a_screenshot_is_not_fake_for_being_one(detector, cat, with_photograph):
    photograph, file = open_picture(cat.images[0]) if with_photograph else None, io.BytesIO()
    make_screenshot(photograph, cat.text).image.save(file, "PNG")
    assert detector.check(cat.text, file.getvalue()).verdict == "uncertain"
