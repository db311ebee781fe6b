"""What every row of the catalog must do."""

import random
from dataclasses import replace

import numpy as np
import pytest
from planted import tiny_settings, train_tiny

import verimodal
from verimodal.features.extractor import Extractor
from verimodal.models.catalog import CATALOG, find
from verimodal.training.job import TrainingJob


@pytest.fixture(scope="module")
def posts(table):
    """Some have no picture, no text or two pictures."""
    posts = verimodal.read(table)
    for start in (0, 1):
        posts[start] = replace(posts[start], images=())
        posts[start + 2] = replace(posts[start + 2], text="")
        posts[start + 4] = replace(
            posts[start + 4], images=posts[start + 4].images + posts[start + 6].images
        )
    return posts


@pytest.fixture(scope="module", params=CATALOG)
def detector(request, posts, encoders):
    return train_tiny(posts, request.param, encoders)


def p_fake(results):
    return [result.p_fake for result in results]


@pytest.mark.parametrize("name", CATALOG)
def test_it_overfits_a_few_rows_with_arbitrary_labels(name, posts, encoders):
    # Each row stands four times, as if in four events, so that validation rewards memory.
    is_fake = np.array(random.Random(0).sample([True, False] * 6, 12) * 4)
    longer = {} if name == "aligned" else {"epochs": 20}
    model, extractor = find(name).build(tiny_settings(name, encoders) | longer), Extractor()
    copies = [replace(post, event=str(n)) for n, post in enumerate(posts[10:22] * 4)]
    encoded, rows = extractor.encode(copies, model.pinned), np.arange(48)
    model.fit(TrainingJob(encoded, is_fake, rows >= 36, rows, np.ones(48), 0, extractor))
    assert ((model.score(encoded) > 0) == is_fake).all()


def test_it_learns_the_planted_signal_and_drops_no_post(detector, posts):
    assert detector.evaluation.auc > 0.9
    assert detector.manifest.training.posts + detector.evaluation.test_posts == len(posts)


def test_it_gives_the_same_answer_saved_alone_and_uncached(detector, posts, tmp_path):
    expected = p_fake(detector.predict(posts[:12]))
    assert len(set(expected)) == 12
    detector.save(tmp_path)
    reloaded, uncached = verimodal.load(tmp_path), verimodal.load(tmp_path, cache=False)
    assert p_fake(reloaded.predict(posts[:12])) == expected
    assert p_fake(uncached.predict(posts[:12])) == pytest.approx(expected, abs=1e-3)
    alone = [uncached.check(post.text, post.images) for post in posts[:6]]
    assert p_fake(alone) == pytest.approx(expected[:6], abs=1e-3)


def test_the_seed_fixes_the_training(detector, posts, encoders):
    again = train_tiny(posts, detector.manifest.model, encoders)
    assert p_fake(again.predict(posts)) == p_fake(detector.predict(posts))


def test_its_evidence_points_into_the_post(detector, posts):
    post = posts[4]
    result = detector.check(post.text, post.images)
    assert result.words
    assert all(post.text[word.start : word.end] == word.word for word in result.words)
    assert {region.picture for region in result.regions} <= {0, 1}
    assert {signal.picture for signal in result.signals} == {0, 1}
    assert (result.similarity is not None) == (detector.manifest.model == "mcnn")


def test_what_does_not_apply_is_null(detector):
    result = detector.check("shocking shark hoax")
    assert result.consistency is result.similarity is result.regions is result.matches is None


def test_its_folder_holds_no_training_text(detector, posts, tmp_path):
    detector.save(tmp_path)
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert not any(post.text[-9:].encode() in stored for post in posts if post.text)
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".md", ".safetensors"}


def test_unknown_names_list_the_choices():
    with pytest.raises(verimodal.InputError, match=r"Unknown model 'mcn'.*aligned, mcnn"):
        find("mcn")
    with pytest.raises(verimodal.InputError, match=r"Unknown setting 'epoch'.*epochs"):
        find("mcnn").settings({"epoch": 3})
