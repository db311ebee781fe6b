from dataclasses import replace

import pytest
from planted import picture, train_tiny
from screenshots import make_screenshot

import verimodal
from verimodal import ImageRef, Post
from verimodal.core.limits import MAX_TEXT_CHARACTERS


@pytest.fixture(scope="module")
def detector(detector_folder):
    return verimodal.load(detector_folder)


def test_a_bad_post_affects_its_own_row_alone(detector, table):
    good = verimodal.read(table)[0]
    page = ImageRef("page.jpg", b"<!DOCTYPE html><html>Not found</html>")
    posts = [
        good,
        Post("empty"),
        Post("broken", images=(page,)),
        Post("half", "shark hoax", (page,)),
        Post("long", "a" * (MAX_TEXT_CHARACTERS + 1)),
    ]
    first, empty, broken, half, long = results = detector.predict(posts)
    assert [result.id for result in results] == [post.id for post in posts]
    assert first == detector.predict([good])[0]
    assert all((result.p_fake is None) == (result.error is not None) for result in results)
    assert "neither text nor a picture" in empty.error
    assert "page.jpg" in broken.error
    assert half.p_fake is not None
    assert "page.jpg" in half.warnings[0]
    assert "limit" in long.error


def test_check_takes_a_path_bytes_or_a_picture_and_refuses_a_missing_one(detector, tmp_path):
    image, path = picture("fake", 500), tmp_path / "a.png"
    image.save(path)
    given = (path, str(path), path.read_bytes(), image, [path])
    assert len({detector.check("shark", one).p_fake for one in given}) == 1
    with pytest.raises(verimodal.InputError, match=r"absent\.jpg"):
        detector.check("shark", tmp_path / "absent.jpg")
    with pytest.raises(verimodal.InputError, match="nothing to check"):
        detector.check(" ")


def test_check_stores_nothing(detector_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("VERIMODAL_CACHE", str(tmp_path))
    verimodal.load(detector_folder).check("a private text", picture("real", 501))
    assert not list(tmp_path.rglob("*.sqlite"))


def test_a_lower_prevalence_lowers_the_odds_by_bayes_rule(detector):
    usual, rare = (
        one.check("official shark").p_fake for one in (detector, detector.adjusted(prevalence=0.02))
    )
    trained = detector.manifest.calibration.prevalence
    factor = (0.02 / 0.98) / (trained / (1 - trained))
    assert rare / (1 - rare) == pytest.approx(usual / (1 - usual) * factor)
    with pytest.raises(verimodal.InputError, match="prevalence"):
        detector.adjusted(prevalence=2)


def test_the_photograph_in_a_screenshot_is_scored_and_the_result_says_so(detector):
    screenshot = make_screenshot(picture("fake", 502), scale=1).image
    result = detector.check("shark hoax", screenshot)
    left, top, right, bottom = result.screenshots[0].crop
    assert "screenshot" in result.warnings[0]
    for region in result.regions:
        assert left - 1e-9 <= region.box[0] < region.box[2] <= right + 1e-9
        assert top - 1e-9 <= region.box[1] < region.box[3] <= bottom + 1e-9
    whole = detector.adjusted(screenshots=False).check("shark hoax", screenshot)
    assert whole.screenshots is None
    assert whole.p_fake != result.p_fake


def test_a_detector_trained_on_text_does_not_score_pictures(table, encoders):
    texts = [replace(post, images=()) for post in verimodal.read(table)]
    detector = train_tiny(texts, "textcnn-se", encoders)
    result = detector.check("shark hoax", picture("real", 503))
    assert result.p_fake == detector.check("shark hoax").p_fake
    assert "learned from no pictures" in result.warnings[0]
    assert result.signals
    assert "script" in detector.check("震惊转发求证高速公路上出现鲨鱼").warnings[0]
