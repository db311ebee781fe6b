"""What every row of the catalog must do."""

import random
from dataclasses import replace

import numpy as np
import pytest
from planted import tiny_settings

import verimodal
from verimodal.core.metrics import auc
from verimodal.evaluation.splitting import choose_split
from verimodal.features.extractor import Extractor
from verimodal.matching.matcher import Matcher, MatchSettings
from verimodal.models.catalog import CATALOG, find
from verimodal.training.job import TrainingJob
from verimodal.workflows.corpus import Corpus

TEXT_ALONE = {"liwc", "bert", "mcnn-text", *(f"bert-cnn{n}" for n in "1234")}
PICTURE_ALONE = {"visual", "swin", *(f"swin-cnn{n}" for n in "1234")}
WITH_SIMILARITY = {"mcnn", "mcnn-similarity", "mcnn-no-tampering", "safe"}


@pytest.fixture(scope="module")
def posts(table):
    """The first two have no picture, the next two no text, and the next two have two pictures."""
    posts = verimodal.read(table)
    for start in (0, 1):
        posts[start] = replace(posts[start], images=())
        posts[start + 2] = replace(posts[start + 2], text="")
        posts[start + 4] = replace(
            posts[start + 4], images=posts[start + 4].images + posts[start + 6].images
        )
    return posts


@pytest.fixture(scope="module")
def matcher(encoders):
    return Matcher(Extractor(), MatchSettings(picture_encoder=encoders["dinov2"]))


@pytest.fixture(scope="module", params=CATALOG)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def corpus(name, posts, encoders, matcher):
    return Corpus.prepare(posts, name, tiny_settings(name, encoders), matcher)


@pytest.fixture(scope="module")
def split(corpus):
    return choose_split(corpus.posts, corpus.links)


@pytest.fixture(scope="module")
def detector(corpus, split):
    return corpus.fit(split, seed=0, precision=0.9, data="planted")


def p_fake(results):
    return [result.p_fake for result in results]


def fitted(name, settings, posts, is_fake, extractor, seed=0):
    model = find(name).build(settings)
    encoded, rows = extractor.encode(posts, model.pinned), np.arange(len(posts))
    is_validation = rows >= 0.75 * len(rows)
    model.fit(
        TrainingJob(encoded, is_fake, is_validation, rows, np.ones(len(rows)), seed, extractor)
    )
    return model.score(encoded)


def test_it_overfits_a_few_rows_with_arbitrary_labels(name, posts, encoders, matcher):
    # Each row stands four times, as if in four events, so that validation rewards memory.
    is_fake = np.array(random.Random(0).sample([True, False] * 4, 8) * 4)
    settings = tiny_settings(name, encoders)
    plain = {"epochs": 40, "patience": 40, "dropout": 0, "picture_dropout": 0, "feature_dropout": 0}
    settings |= plain | {"batch_size": 24} if "epochs" in settings else {}
    if name == "swin":  # a lone linear layer on nearly equal means
        settings |= {"epochs": 300, "patience": 300}
    few = [replace(post, text=post.text + "!" * at) for at, post in enumerate(posts[10:18])]
    copies = [replace(post, event=str(n)) for n, post in enumerate(few * 4)]
    assert ((fitted(name, settings, copies, is_fake, matcher.extractor) > 0) == is_fake).all()


def test_the_seed_fixes_the_training(name, posts, encoders, matcher):
    settings = tiny_settings(name, encoders)
    settings |= {"epochs": 2} if "epochs" in settings else {}
    is_fake = np.array([post.label == "fake" for post in posts[4:28]])
    first, again, other = (
        fitted(name, settings, posts[4:28], is_fake, matcher.extractor, seed) for seed in (0, 0, 1)
    )
    assert (first == again).all()
    assert (first != other).any()


def test_it_learns_the_planted_signal(detector, corpus, split):
    unseen = [corpus.posts[row] for row in split.test]
    assert auc([post.label == "fake" for post in unseen], p_fake(detector.predict(unseen))) > 0.9


def test_it_leaves_out_only_posts_that_hold_nothing_for_it_and_says_so(
    name, corpus, detector, posts
):
    lacking = 2 if name in TEXT_ALONE | PICTURE_ALONE else 0
    assert len(corpus.posts) == len(posts) - lacking
    assert bool(corpus.warnings) == bool(lacking)
    errors = [result.error for result in detector.predict(posts[:4])]
    assert [bool(error) for error in errors] == [name in PICTURE_ALONE] * 2 + [
        name in TEXT_ALONE
    ] * 2
    assert all("learned from no" in error for error in errors if error)


def test_it_gives_the_same_answer_saved_alone_and_uncached(detector, corpus, tmp_path):
    posts = corpus.posts[:8]
    expected = p_fake(detector.predict(posts))
    assert len(set(expected)) > 1
    detector.save(tmp_path)
    reloaded = verimodal.load(tmp_path)
    reloaded.extractor = detector.extractor
    assert p_fake(reloaded.predict(posts)) == expected
    reloaded.extractor = detector.extractor.without_cache()
    alone = [reloaded.predict([post])[0] for post in posts[:5]]
    assert p_fake(alone) == pytest.approx(expected[:5], abs=1e-3)


def test_it_reads_the_parts_that_it_should_and_no_other(name, detector, posts):
    fake, real = posts[8], posts[9]
    variants = [fake, replace(fake, text=real.text), replace(fake, images=real.images)]
    encoded = detector.extractor.encode(variants, detector.model.pinned)
    own, other_text, other_picture = detector.model.score(encoded)
    assert (abs(own - other_text) < 1e-5) == (name in PICTURE_ALONE)
    assert (abs(own - other_picture) < 1e-5) == (name in TEXT_ALONE)


def test_its_evidence_points_into_the_post(name, detector, posts):
    post = posts[4]
    encoded = detector.extractor.encode([post], detector.model.pinned)
    explanation = detector.model.explain(encoded, detector.extractor)
    assert (explanation.words is None) == (name in PICTURE_ALONE)
    assert all(post.text[word.start : word.end] == word.word for word in explanation.words or [])
    assert {region.picture for region in explanation.regions or []} <= {0, 1}
    assert (explanation.similarity is not None) == (name in WITH_SIMILARITY)


def test_what_does_not_apply_is_null(name, detector, posts):
    if name in PICTURE_ALONE:
        result = detector.check(image=posts[8].images)
        assert result.words is None
    else:
        result = detector.check("shocking shark hoax")
        assert result.regions is None
    assert result.consistency is result.similarity is result.matches is None


def test_its_folder_holds_no_training_text(detector, posts, tmp_path):
    detector.save(tmp_path)
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert not any(post.text[-9:].encode() in stored for post in posts if post.text)
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".md", ".safetensors"}


def test_unknown_names_and_clashing_settings_are_explained():
    with pytest.raises(verimodal.InputError, match=r"Unknown model 'mcn'.*aligned, mcnn"):
        find("mcn")
    with pytest.raises(verimodal.InputError, match=r"Unknown setting 'epoch'.*epochs"):
        find("mcnn").settings({"epoch": 3})
    with pytest.raises(verimodal.InputError, match="the fusion 'se' needs reads=both"):
        find("bert").settings({"fusion": "se"})
