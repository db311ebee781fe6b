import numpy as np
import pytest
from embedded_posts import SUSPICIOUS, Made, fitted, noise
from planted import picture

from verimodal.core.post import ImageRef, Post
from verimodal.detection.detector import Detector
from verimodal.features.pixels import open_for_encoding
from verimodal.models.aligned.bank import PICTURE_CONCEPTS
from verimodal.models.aligned.content import Content
from verimodal.models.aligned.explaining import concepts, greyed
from verimodal.models.aligned.scorer import Scorer


@pytest.fixture(scope="module")
def detector(detector_folder):
    return Detector.load(detector_folder)


@pytest.fixture(scope="module")
def photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("pictures") / "photo.jpg"
    picture("fake", 500).save(path)
    return ImageRef.from_path(path)


def encode(detector, text, *images):
    return detector.extractor.encode([Post("post", text, images)], detector.model.pinned)


def explain(detector, text, *images):
    return detector.model.explain(encode(detector, text, *images), detector.extractor)


@pytest.mark.parametrize(("text", "rest"), [("hoax wxyz", "wxyz"), ("hoax", "")])
def test_a_words_weight_is_what_the_score_loses_without_it(detector, photo, text, rest):
    hoax = next(one for one in explain(detector, text, photo).words if one.word == "hoax")
    whole, without = (detector.model.score(encode(detector, one, photo))[0] for one in (text, rest))
    assert hoax.weight == pytest.approx(whole - without, abs=1e-3)


def test_a_regions_weight_is_what_the_score_loses_when_it_is_greyed(detector, photo, tmp_path):
    region = explain(detector, "", photo).regions[0]
    greyed(open_for_encoding(photo), [region.box]).save(tmp_path / "greyed.png")
    whole, without = (
        detector.model.score(encode(detector, "", one))[0]
        for one in (photo, ImageRef.from_path(tmp_path / "greyed.png"))
    )
    assert region.weight == pytest.approx(whole - without, abs=1e-3)


def test_regions_are_numbered_as_the_posts_pictures(detector, photo):
    regions = explain(detector, "", ImageRef("broken", b"no picture"), photo).regions
    assert {region.picture for region in regions} == {1}


def test_what_a_post_lacks_has_no_evidence(detector, photo):
    text_alone, picture_alone = explain(detector, "shark hoax"), explain(detector, "", photo)
    assert (text_alone.regions, text_alone.consistency) == (None, None)
    assert (picture_alone.words, picture_alone.consistency) == (None, None)


def test_concepts_name_the_picture_and_the_side_that_it_leans_to():
    model, _ = fitted([Made(row % 2 == 0, noise(row)) for row in range(40)])
    suspicious = {one.name: one.suspicious for one in PICTURE_CONCEPTS}
    for lean, is_suspicious in ((0.1, True), (-0.1, False)):
        content = Content("", None, np.stack([0 * SUSPICIOUS, lean * SUSPICIOUS]))
        found = concepts(Scorer.from_state(model.state()), content, [0, 3])
        assert {(one.picture, one.weight > 0, suspicious[one.name]) for one in found} == {
            (3, is_suspicious, is_suspicious)
        }
