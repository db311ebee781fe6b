import numpy as np
import pytest
import safetensors.numpy
from copies import EDITS, as_file, photograph
from PIL import Image

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Post
from verimodal.features.encoders import PictureEncoder
from verimodal.features.extractor import Extractor
from verimodal.matching import clusters
from verimodal.matching.fingerprints import Fingerprints
from verimodal.matching.links import Links
from verimodal.matching.matcher import Matcher, MatchSettings
from verimodal.matching.sketch import Sketch

CLAIM = "A shark is swimming on the flooded highway in New Jersey"


@pytest.fixture(scope="module")
def matcher(encoders):
    return Matcher(
        Extractor(precision="float32"), MatchSettings(picture_encoder=encoders["dinov2"])
    )


def posts_of(pictures):
    return [Post(str(row), images=(as_file(picture),)) for row, picture in enumerate(pictures)]


def saved_and_loaded(fingerprints):
    stored = safetensors.numpy.save(fingerprints.arrays())
    return stored, Fingerprints.from_arrays(safetensors.numpy.load(stored))


def test_posts_of_one_picture_share_a_weight_of_one():
    links = Links([(0,), (0,), (0, 1), (), (2, 2)], [(0,)] * 5, np.arange(5))
    assert links.weights() == pytest.approx([1 / 3, 1 / 3, 2 / 3, 7 / 12, 1])
    assert links.subset([0, 3]).weights().tolist() == [1, 1]
    assert len(links.subset([]).weights()) == 0


def test_posts_without_a_picture_share_the_weight_of_their_text():
    links = Links([()] * 5, [()] * 5, np.array([4, 4, 7, -1, -1]))
    assert links.weights().tolist() == [0.5, 0.5, 1, 1, 1]


@pytest.mark.parametrize("edit", EDITS)
def test_link_joins_an_edited_copy_and_no_stranger(matcher, edit):
    pictures = [photograph(0), EDITS[edit](photograph(0)), EDITS[edit](photograph(1))]
    first, copy, stranger = matcher.link(posts_of(pictures)).pictures
    assert first == copy != stranger


def test_link_leaves_out_unreadable_pictures_and_keeps_the_others_places(matcher, tmp_path):
    good, missing = as_file(photograph(0)), ImageRef.from_path(tmp_path / "missing.jpg")
    cut = ImageRef("cut.jpg", good.content[:900])
    links = matcher.link([Post("a", images=(missing, good, cut)), Post("b", images=(good,))])
    assert links.pictures == [(0,), (0,)]
    assert links.picture_indexes == [(1,), (0,)]


def test_link_does_not_depend_on_the_order_of_posts(matcher):
    posts = posts_of([photograph(seed % 3).rotate(seed) for seed in range(6)])
    assert matcher.link(posts).pictures == matcher.link(posts[::-1]).pictures[::-1]


def test_many_twins_need_few_comparisons_and_do_not_hide_another_copy(matcher, monkeypatch):
    compared, compare = [], clusters.same_picture
    monkeypatch.setattr(clusters, "same_picture", lambda *two: compared.append(1) or compare(*two))
    versions = [photograph(5), EDITS["cropped"](photograph(5))]
    posts = [Post("", images=(as_file(one, q),)) for one in versions for q in range(70, 90)]
    assert set(matcher.link(posts).pictures) == {(0,)}
    assert len(compared) < 1.2 * len(posts)


def test_a_second_run_neither_encodes_nor_compares(matcher, monkeypatch):
    posts = posts_of([photograph(0), photograph(1), EDITS["screenshot"](photograph(0))])
    links, fingerprints = matcher.link(posts), matcher.fingerprint(posts)
    monkeypatch.delattr(PictureEncoder, "run")
    monkeypatch.delattr(Sketch, "__init__")
    again = Matcher(Extractor(precision="float32"), matcher.settings)
    assert again.link(posts).pictures == links.pictures
    assert np.array_equal(again.fingerprint(posts).landmarks, fingerprints.landmarks)


def test_nothing_is_written_without_the_cache(matcher, tmp_path, monkeypatch):
    monkeypatch.setenv("VERIMODAL_CACHE", str(tmp_path))
    private = Matcher(Extractor(precision="float32", cache=False), matcher.settings)
    posts = posts_of([photograph(0), photograph(1)])
    assert private.link(posts).pictures[0] != private.link(posts).pictures[1]
    private.fingerprint(posts)
    assert not list(tmp_path.rglob("*.sqlite"))


def test_posts_without_pictures_need_no_encoder():
    matcher = Matcher(Extractor(), MatchSettings(picture_encoder="no such encoder"))
    posts = [Post("a", CLAIM), Post("b", f"RT @desk: {CLAIM}"), Post("c")]
    assert matcher.link(posts).texts.tolist() == [0, 0, -1]
    assert len(matcher.link([])) == 0
    fingerprints = saved_and_loaded(matcher.fingerprint(posts[:1]))[1]
    overlap = matcher.overlap([*posts, *posts_of([photograph(0)])], fingerprints)
    assert overlap.any.tolist() == overlap.text.tolist() == [True, True, False, False]


def test_fingerprints_know_copies_without_the_training_files(matcher):
    blank = Image.new("RGB", (300, 200), "navy")
    known = saved_and_loaded(matcher.fingerprint(posts_of([photograph(0), blank])))[1]
    copies = [photograph(0), blank.resize((90, 60)), *(e(photograph(0)) for e in EDITS.values())]
    strangers = [photograph(1), photograph(2), Image.new("RGB", (300, 200), "maroon")]
    other_settings = Matcher(matcher.extractor, MatchSettings(picture_encoder="no such encoder"))
    found = other_settings.overlap(posts_of(copies + strangers), known).picture
    assert found.tolist() == [True] * len(copies) + [False] * len(strangers)
    assert known.encoder == matcher.extractor.pin(matcher.settings.picture_feature)


def test_fingerprints_know_events_and_hold_no_words(matcher):
    stored, known = saved_and_loaded(matcher.fingerprint([Post("a", CLAIM, event="Sandy")]))
    assert b"shark" not in stored.lower() and b"sandy" not in stored.lower()
    posts = [Post("b", event="sandy "), Post("c", event="Nepal"), Post("d")]
    assert matcher.overlap(posts, known).event.tolist() == [True, False, False]


def test_newer_and_damaged_fingerprints_are_refused(matcher):
    arrays = matcher.fingerprint([]).arrays()
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        Fingerprints.from_arrays(arrays | {"version": np.array([2])})
    with pytest.raises(InputError, match="damaged"):
        Fingerprints.from_arrays({"version": arrays["version"]})


def test_overlap_tells_how_the_training_posts_of_a_picture_were_labelled(matcher):
    images = (as_file(photograph(0)),)
    known = matcher.fingerprint([Post("", "", images, one) for one in ("fake", "fake", "real")])
    posts = posts_of([photograph(0), EDITS["mirrored"](photograph(0)), photograph(1)])
    shares = matcher.overlap(posts, known).picture_fake_share
    assert shares == pytest.approx([2 / 3, 2 / 3, np.nan], nan_ok=True)
    assert matcher.overlap(posts, known).subset([2, 0]).picture.tolist() == [False, True]
