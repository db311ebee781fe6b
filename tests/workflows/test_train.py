import logging
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from copies import as_file, photograph
from PIL import ImageOps
from planted import picture, sentence, train_tiny, write_table

import verimodal
from verimodal import Post
from verimodal.data.images import open_picture


@pytest.fixture(scope="module")
def posts(table):
    return verimodal.read(table)


@pytest.fixture(scope="module")
def repeated_pictures():
    """Each picture stands eight times, under a label that nothing about it predicts."""
    labels = random.Random(0).sample(["fake", "real"] * 30, 60)
    pictures = [as_file(photograph(number)) for number in range(60)]
    return [Post(str(n), "", (pictures[n % 60],), labels[n % 60]) for n in range(480)]


def test_repeated_pictures_score_chance_by_default_and_leak_under_random(
    repeated_pictures, encoders
):
    honest = train_tiny(repeated_pictures, "textcnn-se", encoders, epochs=3, folds=3, batch_size=32)
    assert 0.3 < honest.evaluation.auc < 0.7
    result = honest.predict(repeated_pictures[:1])[0]
    assert result.verdict == "uncertain"
    assert "better than chance" in result.warnings[-1]

    leaking = train_tiny(repeated_pictures, "textcnn-se", encoders, epochs=20, split="random")
    assert leaking.evaluation.accuracy > 0.95
    assert leaking.evaluation.inflated
    assert "leaks" in leaking.evaluation.warnings[0]
    assert "leaks" in leaking.manifest.figures_method


def test_the_test_labels_shape_nothing(posts, encoders):
    official = [replace(post, split="test" if n >= 44 else "train") for n, post in enumerate(posts)]
    flip = {"fake": "real", "real": "fake"}
    flipped = [replace(p, label=flip[p.label]) if p.split == "test" else p for p in official]
    right, wrong = (train_tiny(data, "mcnn", encoders) for data in (official, flipped))
    assert right.manifest.calibration == wrong.manifest.calibration
    assert right.evaluation.auc == pytest.approx(1 - wrong.evaluation.auc)
    assert right.manifest.beats_chance
    assert not wrong.manifest.beats_chance


def test_evaluate_leaves_out_edited_copies_of_training_posts(posts, encoders, tmp_path):
    official = [replace(post, split="test" if n >= 44 else "train") for n, post in enumerate(posts)]
    train_tiny(official, "aligned", encoders).save(tmp_path / "detector")
    mirrored = [
        Post(
            f"m{n}",
            sentence(p.label, 900 + n),
            (as_file(ImageOps.mirror(open_picture(p.images[0]))),),
            p.label,
        )
        for n, p in enumerate(posts[:4])
    ]
    retweets = [
        Post(f"r{n}", f"RT @someone: {p.text}", (as_file(picture(p.label, 800 + n)),), p.label)
        for n, p in enumerate(posts[:2])
    ]
    new = verimodal.read(write_table(tmp_path, count=10, first=100))
    detector = verimodal.load(tmp_path / "detector")
    evaluation = verimodal.evaluate(new + mirrored + retweets, detector)
    assert (evaluation.posts, evaluation.all_posts.posts) == (10, 16)
    assert (evaluation.left_out.picture, evaluation.left_out.text) == (4, 2)
    assert verimodal.evaluate(official, detector).test_posts == 16


def test_dates_add_a_time_split(posts, encoders):
    start = datetime(2020, 1, 1, tzinfo=UTC)
    dated = [replace(post, date=start + timedelta(days=n)) for n, post in enumerate(posts)]
    by_time = train_tiny(dated, "aligned", encoders).time_evaluation
    assert {post.id for post in by_time.cases.posts} == {post.id for post in dated[-12:]}
    assert train_tiny(posts, "aligned", encoders).time_evaluation is None


def test_folds_test_every_post_and_the_detector_learns_from_all(posts, encoders):
    detector = train_tiny(posts, "aligned", encoders, folds=3)
    assert detector.evaluation.test_posts == detector.manifest.training.posts == len(posts)


@pytest.mark.parametrize("model", ["aligned", "textcnn-se"])
def test_rare_fakes_are_found(model, encoders):
    labels = ["fake" if number % 50 == 0 else "real" for number in range(1000)]
    posts = [Post(str(n), sentence(label, n), label=label) for n, label in enumerate(labels)]
    options = {} if model == "aligned" else {"epochs": 3, "batch_size": 32}
    evaluation = train_tiny(posts, model, encoders, **options).evaluation
    assert evaluation.average_precision > 0.9
    assert evaluation.fake.recall > 0


def test_an_empty_post_is_counted_not_dropped_silently(posts, encoders):
    detector = train_tiny([*posts, Post("void", label="fake")], "aligned", encoders)
    assert "1 posts hold nothing" in detector.evaluation.notes[0]


def test_a_second_run_encodes_nothing(posts, encoders, caplog):
    train_tiny(posts, "textcnn-se", encoders, epochs=1)
    caplog.clear()
    with caplog.at_level(logging.INFO, "verimodal"):
        train_tiny(posts, "textcnn-se", encoders, epochs=1)
    counts = [line for line in caplog.messages if "to encode" in line]
    assert counts
    assert all(": 0 to encode" in line for line in counts)


@pytest.mark.real_encoders
def test_chinese_posts_are_refused_by_the_default_english_encoder():
    posts = [Post(str(n), f"震惊转发求证第{n}条", label=("fake", "real")[n % 2]) for n in range(12)]
    with pytest.raises(verimodal.InputError, match="bert-base-chinese"):
        verimodal.train(posts, "textcnn-se")
