"""Cutting a feature at a layer, and training the layers above it."""

import numpy as np
import pytest
import torch
import transformers as hf
from copies import photograph
from planted import train_tiny

import verimodal
from verimodal.features.extractor import Extractor
from verimodal.features.specs import PictureFeature, TextFeature
from verimodal.features.stacks import top_above

TEXTS = ["a shark in the street", "hoax"]


def assert_text_halves_give_the_whole(encoder, cut, extractor, tolerance):
    feature = TextFeature(kind="tokens", encoder=encoder, length=16)
    lower = feature.model_copy(update={"cut": cut})
    whole, below = (extractor.embed_texts(one, TEXTS) for one in (feature, lower))
    padded = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, below)), batch_first=True)
    with torch.no_grad():
        joined = top_above(lower).eval()(padded, padded.any(dim=2)).numpy()
    for expected, part, found in zip(whole, below, joined, strict=True):
        size = np.linalg.norm(expected)
        assert np.linalg.norm(found[: len(expected)] - expected) < tolerance * size
        assert np.linalg.norm(part - expected) > 2 * tolerance * size
        assert not found[len(expected) :].any()


@pytest.mark.parametrize("cut", [1, "all"])
@pytest.mark.parametrize("family", ["Bert", "DistilBert", "Electra", "MPNet", "Roberta"])
def test_a_text_encoders_two_halves_give_the_whole(family, cut, encoders, tmp_path):
    usual = hf.AutoConfig.from_pretrained(encoders["bert"])
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = getattr(hf, f"{family}Config")(vocab_size=usual.vocab_size, **sizes)
    config.initializer_range = 0.1
    torch.manual_seed(0)
    getattr(hf, f"{family}Model")(config).save_pretrained(tmp_path)
    (tmp_path / "tokenizer.json").symlink_to(f"{encoders['bert']}/tokenizer.json")
    assert_text_halves_give_the_whole(str(tmp_path), cut, Extractor(), 0.002)


@pytest.mark.real_encoders
def test_the_tuned_cpu_path_is_cut_at_the_same_layer():
    assert_text_halves_give_the_whole("google-bert/bert-base-uncased", 2, Extractor(), 0.15)


@pytest.mark.parametrize("cut", [1, 3, "all"])
@pytest.mark.parametrize("kind", ["regions", "summary"])
@pytest.mark.parametrize("encoder", ["resnet", "swin", "vgg"])
def test_a_picture_encoders_two_halves_give_the_whole(encoder, kind, cut, encoders):
    extractor, feature = Extractor(), PictureFeature(kind=kind, encoder=encoders[encoder])
    lower = feature.model_copy(update={"cut": cut})
    whole, below = (extractor.embed_images(one, [photograph(1)])[0] for one in (feature, lower))
    with torch.no_grad():
        found = top_above(lower).train()(torch.tensor(below)[None])[0].numpy()
    assert np.linalg.norm(found - whole) < 0.01 * np.linalg.norm(whole)


@pytest.mark.parametrize(
    ("model", "settings", "tuned"),
    [
        ("textcnn-se", {"tune_text": 1, "tune_image": 1}, {"text", "regions"}),
        (
            "mcnn",
            {"tune_text": "all", "tune_image": 1, "bfloat16": True},
            {"text", "regions", "ela"},
        ),
        ("eann", {"tune_image": 2}, {"summary"}),
    ],
)
def test_the_tuned_weights_are_trained_and_stored(
    model, settings, tuned, table, encoders, tmp_path
):
    detector = train_tiny(table, model, encoders, epochs=2, tuning_rate=1e-3, **settings)
    assert set(detector.model.head.tuned) == tuned
    for name, top in detector.model.head.tuned.items():
        pretrained = top_above(detector.model.pinned[name])
        pairs = zip(top.parameters(), pretrained.parameters(), strict=True)
        assert np.mean([not torch.equal(*pair) for pair in pairs]) > 0.9
    detector.save(tmp_path)
    posts = verimodal.read(table)[:5]
    expected = [result.p_fake for result in detector.predict(posts)]
    reloaded = verimodal.load(tmp_path)
    assert [result.p_fake for result in reloaded.predict(posts)] == expected
    assert reloaded.check(posts[0].text, posts[0].images).p_fake == pytest.approx(
        expected[0], abs=1e-3
    )


def test_more_layers_than_the_encoder_has_are_refused(table, encoders):
    with pytest.raises(verimodal.InputError, match="has 2 layers, so 3 cannot be tuned"):
        train_tiny(table, "bert", encoders, tune_text=3)
