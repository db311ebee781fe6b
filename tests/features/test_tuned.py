import json
import logging
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from tiny_encoders import build_all
from tokenizers import Tokenizer, models, normalizers, trainers

from verimodal.core.post import ImageRef, Post
from verimodal.features import networks
from verimodal.features.extractor import Extractor
from verimodal.features.pixels import open_for_encoding
from verimodal.features.sources import Source, locate
from verimodal.features.specs import PictureFeature, TextFeature
from verimodal.features.tokens import load_tokenizer
from verimodal.features.torch_runtime import TorchRuntime
from verimodal.features.tuned import export, plans, samples
from verimodal.features.tuned.quantisation import InputStatistics, quantise
from verimodal.features.tuned.vocabulary import Vocabulary

QUANTISED = ["tokens", "windows", "swin", "aligned"]
SIGLIP = "google/siglip2-base-patch16-224"


@pytest.fixture(autouse=True)
def tune_tiny_encoders(monkeypatch):
    monkeypatch.setattr(plans, "NARROWEST", 0)


@pytest.fixture(scope="module")
def shaken(tmp_path_factory):
    """Encoders without the zeros and ones of a fresh network, behind which a slip could hide."""
    folders, random = build_all(tmp_path_factory.mktemp("shaken")), np.random.default_rng(0)
    for folder in folders.values():
        tensors = load_file(f"{folder}/model.safetensors")
        for name, tensor in tensors.items():
            if tensor.ndim == 1 or "position" in name:
                tensor += random.uniform(-0.3, 0.3, tensor.shape).astype(tensor.dtype)
        save_file(tensors, f"{folder}/model.safetensors")
    return folders


def embed(extractor, feature, posts):
    if isinstance(feature, TextFeature):
        return extractor.embed_texts(feature, [post.text for post in posts])
    return extractor.embed_images(feature, [open_for_encoding(post.images[0]) for post in posts])


def cosines(first, second):
    pairs = zip(first, second, strict=True)
    return [(a * b).sum() / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs]


@pytest.mark.parametrize("name", [*QUANTISED, "resnet", "instance"])
def test_each_graph_computes_what_transformers_does(name, features, shaken, posts, monkeypatch):
    folder = shaken[features[name].encoder.rpartition(os.sep)[2]]
    feature = features[name].model_copy(update={"encoder": folder})
    expected = embed(Extractor("cpu", "float32"), feature, posts)
    # No quantised graph is this close, so the export falls back on its float32 graph.
    monkeypatch.setattr(export, "LEAST_COSINE", 2)
    monkeypatch.delattr(TorchRuntime, "run")
    for found, wanted in zip(embed(Extractor("cpu"), feature, posts), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=2e-3, rtol=2e-3)


@pytest.mark.parametrize("name", QUANTISED)
def test_quantised_features_are_close_and_ignore_batch_mates(name, features, posts, monkeypatch):
    monkeypatch.setattr(export, "LEAST_COSINE", 0)
    extractor = Extractor("cpu")
    together = embed(extractor, features[name], posts)
    exact = embed(Extractor("cpu", "float32"), features[name], posts)
    assert min(cosines(together, exact)) > 0.99
    assert not np.array_equal(together[0], exact[0])
    for post, array in zip(posts, together, strict=True):
        np.testing.assert_array_equal(embed(extractor, features[name], [post])[0], array)


def test_integer_products_cannot_saturate():
    random = np.random.default_rng(0)
    weights = np.abs(random.normal(size=(64, 40))).astype(np.float32)
    inputs = InputStatistics.of(random.normal(size=(9, 64)).astype(np.float32))
    layer = quantise(weights, np.zeros(40, np.float32), inputs, centred=True, smoothing=0.5)
    pair_sums = layer.weights.astype(int).reshape(32, 2, 40).sum(axis=1)
    assert 0.95 * 2**15 < 255 * pair_sums.max() < 2**15


def test_an_export_is_made_once_and_again_when_damaged(features, posts, empty_cache, caplog):
    caplog.set_level(logging.INFO, "verimodal")
    expected = embed(Extractor("cpu"), features["tokens"], posts)[0]
    embed(Extractor("cpu"), features["tokens"], posts)
    assert caplog.text.count("Preparing") == 1
    (graph,) = empty_cache.glob("encoders/*/*.onnx")
    graph.write_bytes(graph.read_bytes()[:-900] + bytes(900))
    np.testing.assert_array_equal(embed(Extractor("cpu"), features["tokens"], posts)[0], expected)
    assert caplog.text.count("Preparing") == 2


def test_an_unusual_architecture_stays_in_torch(features, encoders, tmp_path):
    folder = shutil.copytree(encoders["bert"], tmp_path / "relu")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"hidden_act": "relu"}))
    network = Extractor("cpu")._network(
        features["tokens"].model_copy(update={"encoder": str(folder)})
    )
    assert (type(network.runtime()), network.arithmetic) == (TorchRuntime, "float32")


def test_cuda_takes_half_precision_and_large_batches(features, posts):
    architecture = Extractor()._network(features["swin"]).architecture
    network = networks.Network(architecture, "cuda", "auto")
    assert (network.arithmetic, network.pictures_per_batch) == ("float16", 64)
    pixels = network.preprocessing(open_for_encoding(posts[0].images[0]))[None]
    half, full = (TorchRuntime(architecture, "cpu", h).run(pixels, True) for h in (True, False))
    assert half.dtype == np.float32
    assert cosines(half, full)[0] > 0.999


def test_the_tuned_path_imports_neither_torch_nor_transformers(encoders):
    script = f"""
import sys
from PIL import Image
from verimodal.features.extractor import Extractor, PictureFeature, TextFeature
from verimodal.features.tuned import plans
plans.NARROWEST = 0
extractor, common = Extractor("cpu"), dict(kind="aligned", encoder={encoders["siglip"]!r})
extractor.embed_texts(TextFeature(length=64, **common), ["a dog"])
extractor.embed_images(PictureFeature(**common), [Image.new("RGB", (9, 9))])
print(sorted(sys.modules.keys() & {{"torch", "transformers"}}))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def check_same_ids(source):
    whole, vocabulary = load_tokenizer(source), Vocabulary(source)
    words = st.sampled_from([*" ".join(samples.TEXTS).split(), " ", "  ", "<eos>", "<b>", "<0x41>"])

    @given(st.lists(words | st.text(max_size=6)).map("".join))
    def check(text):
        assert vocabulary.tokenizer_for([text]).encode(text).ids == whole.encode(text).ids

    check()


def test_a_reduced_vocabulary_gives_the_same_ids(tmp_path):
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.normalizer = normalizers.Replace(" ", "▁")
    trainer = trainers.BpeTrainer(special_tokens=["<unk>", "<eos>"], max_token_length=6)
    tokenizer.train_from_iterator(samples.TEXTS, trainer)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    check_same_ids(Source("tiny", "1", tmp_path))


@pytest.mark.real_encoders
def test_siglips_reduced_vocabulary_gives_the_same_ids():
    check_same_ids(locate(SIGLIP, None))


@pytest.mark.real_encoders
def test_siglips_picture_tower_survives_quantising(public_data):
    files = sorted((public_data / "flickr8k" / "images").iterdir())[:2]
    posts = [Post(file.name, images=(ImageRef.from_path(file),)) for file in files]
    feature, extractor = PictureFeature(kind="aligned", encoder=SIGLIP), Extractor("cpu")
    tuned = embed(extractor, feature, posts)
    assert 0.99 < min(cosines(tuned, embed(Extractor("cpu", "float32"), feature, posts))) < 0.9999
    np.testing.assert_array_equal(embed(extractor, feature, posts[:1])[0], tuned[0])
