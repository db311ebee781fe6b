from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from PIL import Image

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Post
from verimodal.data import images
from verimodal.features import extraction, pixels
from verimodal.features.cleaning import clean
from verimodal.features.extractor import Extractor
from verimodal.features.pixels import open_for_encoding
from verimodal.features.specs import TextFeature

ROUNDING = {"atol": 2e-3, "rtol": 2e-3}


def test_each_kind_has_its_stated_shape(posts, features):
    extractor = Extractor()
    encoded = extractor.encode(posts, features)
    assert {extractor.width(feature) for feature in features.values()} == {32}
    assert [encoded.text("tokens", row).shape for row in (0, 3)] == [(6, 32), (20, 32)]
    assert [encoded.text("windows", row).shape for row in (0, 3)] == [(1, 32), (3, 32)]
    shapes = [encoded.pictures(name, 0)[0].shape for name in ("swin", "resnet", "ela")]
    assert shapes == [(49, 32), (49, 32), (32,)]
    units = [encoded.text("sentence", 0), *encoded.text("windows", 3)]
    units += encoded.pictures("instance", 0) + encoded.pictures("aligned", 0)
    np.testing.assert_allclose(np.linalg.norm(np.stack(units), axis=1), 1, atol=1e-3)


def test_values_are_the_same_cached_or_not_and_alone_or_in_a_batch(posts, features):
    extractor = Extractor()
    extractor.encode(posts, features)
    cached = Extractor().encode(posts, features)
    uncached = extractor.without_cache().encode(posts, features)
    for name, feature in features.items():
        for row, post in enumerate(posts):
            if isinstance(feature, TextFeature):
                first, second = cached.text(name, row), uncached.text(name, row)
                (alone,) = extractor.embed_texts(feature, [post.text])
            else:
                (first,), (second,) = cached.pictures(name, row), uncached.pictures(name, row)
                (alone,) = extractor.embed_images(feature, [open_for_encoding(post.images[0])])
            np.testing.assert_array_equal(first, second)
            np.testing.assert_allclose(first, alone, **ROUNDING)


def test_repeats_are_encoded_once(pair, picture, encoded_items):
    copies = [
        Post(str(row), f"a shark! http://t.co/{row}", (ImageRef(str(row), picture(0).content),))
        for row in range(9)
    ]
    assert len(Extractor().encode(copies, pair)) == 9
    assert encoded_items == [1, 1]


def test_a_picture_is_decoded_once_for_all_its_features(posts, features, monkeypatch):
    opened, decode = [], images.open_picture

    def counting(ref, **options):
        opened.append(ref.name)
        return decode(ref, **options)

    monkeypatch.setattr(images, "open_picture", counting)
    monkeypatch.setattr(pixels, "open_picture", counting)
    Extractor().encode(posts, features)
    assert sorted(opened) == [post.images[0].name for post in posts]


def test_error_levels_come_from_the_full_size_picture(features, picture):
    large = picture(0, (2000, 1900))
    extractor, both = Extractor(), {name: features[name] for name in ("ela", "resnet")}
    encoded = extractor.encode([Post("1", images=(large,))], both)
    full, reduced = images.open_picture(large), open_for_encoding(large)
    assert reduced.width < full.width
    for name, source in (("ela", full), ("resnet", reduced)):
        expected = extractor.embed_images(features[name], [source])
        np.testing.assert_array_equal(encoded.pictures(name, 0), expected)


@pytest.mark.parametrize("name", ["swin", "resnet", "instance", "aligned"])
def test_the_border_of_a_wide_picture_is_not_cropped(features, name):
    plain = Image.new("RGB", (900, 200), "grey")
    marked = plain.copy()
    marked.paste("red", (0, 0, 30, 200))
    first, second = Extractor().embed_images(features[name], [plain, marked])
    assert np.abs(first - second).max() > 0.01


def test_unreadable_pictures_and_empty_texts_affect_only_themselves(pair, picture, tmp_path):
    broken = (ImageRef("one.jpg", b"not a picture"), ImageRef("two.jpg", b"not a picture"))
    posts = [
        Post("1", "?! http://t.co/x", (broken[0], picture(1), ImageRef.from_path(tmp_path / "no"))),
        Post("2", "a dog", (broken[1],)),
    ]
    encoded = Extractor().encode(posts, pair)
    assert encoded.text("tokens", 0) is None
    assert [encoded.has_text(0), encoded.has_text(1)] == [False, True]
    assert encoded.picture_indexes(0) == [1]
    assert encoded.picture_digests(0) == [images.digest(picture(1))]
    assert len(encoded.pictures("resnet", 0)) == 1
    assert len(encoded.problems(0)) == 2
    assert any("one.jpg" in problem for problem in encoded.problems(0))
    last = encoded.subset(np.array([1]))
    assert (last.posts[0].id, last.pictures("resnet", 0)) == ("2", [])
    assert "two.jpg" in last.problems(0)[0]


def test_no_posts_give_no_features(features):
    assert len(Extractor().encode([], features)) == 0


def test_a_long_text_is_read_to_its_end_in_windows(features):
    start = "the flood " * 60
    first, second = Extractor().embed_texts(
        features["windows"], [start + "dog " * 3, start + "cat " * 3]
    )
    assert len(first) == 2
    np.testing.assert_allclose(first[0], second[0], **ROUNDING)
    assert np.abs(first[1] - second[1]).max() > 0.01
    assert len(Extractor().embed_texts(features["windows"], [start * 99])[0]) == 256 // 64


def test_a_special_token_in_a_post_is_plain_text(features):
    written, spaced = Extractor().embed_texts(features["sentence"], ["a [SEP] b", "a [ sep ] b"])
    np.testing.assert_allclose(written, spaced, **ROUNDING)


def test_threads_share_one_extractor(posts, pair):
    extractor = Extractor()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda post: extractor.encode([post], pair), posts))
    for post, result in zip(posts, results, strict=True):
        (expected,) = extractor.embed_texts(pair["tokens"], [post.text])
        np.testing.assert_array_equal(result.text("tokens", 0), expected)


def test_work_is_taken_only_a_little_ahead():
    taken = []
    tasks = ((taken.append(number), lambda: 1)[1] for number in range(10_000))
    next(extraction.run_together(tasks))
    assert len(taken) <= 64


def test_a_length_beyond_the_encoders_is_refused(posts, features):
    with pytest.raises(InputError, match="at most 512 tokens, not 600"):
        Extractor().encode(posts, {"text": features["tokens"].model_copy(update={"length": 600})})


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_an_absent_device_is_named(device, posts, pair, monkeypatch):
    monkeypatch.setattr(getattr(torch, device), "is_available", lambda: False)
    with pytest.raises(InputError, match=f"'{device}' is not available.*--device cpu"):
        Extractor(device).encode(posts, pair)


def test_unknown_choices_are_listed():
    with pytest.raises(InputError, match="auto, cpu, cuda, mps"):
        _ = Extractor("gpu").device
    with pytest.raises(InputError, match="auto, float32"):
        Extractor(precision="int4")


@pytest.mark.parametrize(
    ("text", "cleaning", "expected"),
    [
        (" Shark!\n http://t.co/a ", "none", "Shark! http://t.co/a"),
        ("Shark! https://t.co/a?b=1 www.x.org now", "links", "Shark! now"),
        (r"see http:\/\/t.co\/a", "links", "see"),
        ("awww.so cute", "links", "awww.so cute"),
        ("看http://t.cn/z8转发", "links", "看 转发"),
        ("#Sandy: wow :D ❤️😱 (real)", "paper", "Sandy wow real"),
        ("【突发】真的吗？[吃惊]", "paper", "突发 真的吗"),
        ("नमस्ते café", "paper", "नमस्ते café"),
        ("cut short \ud83d", "none", "cut short"),
    ],
)
def test_cleaning(text, cleaning, expected):
    assert clean(text, cleaning) == expected
