import json
import logging
import shutil
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest
from safetensors.numpy import load_file, save_file
from transformers import AutoConfig, AutoModel

from verimodal.core.errors import EncoderError
from verimodal.features import scripts
from verimodal.features.extractor import Extractor
from verimodal.features.sources import locate
from verimodal.features.specs import TextFeature

COMMIT = "c" * 40
CHINESE = "网传市中心发生爆炸，请大家转发 http://t.cn/zH8abcdefgh @someone_with_a_name"
ENGLISH = "A shark swims on the flooded highway"


def tokens_of(encoder):
    return TextFeature(kind="tokens", encoder=str(encoder), length=20)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty hub cache and no network. It records each request."""
    requests = []

    def unreachable(url):
        requests.append(url)
        raise ConnectionError("Network is unreachable")

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", unreachable)
    snapshot = tmp_path / "hub" / "models--someone--tiny" / "snapshots" / COMMIT
    return SimpleNamespace(requests=requests, snapshot=snapshot)


@pytest.fixture
def bert(encoders, tmp_path):
    return Path(shutil.copytree(encoders["bert"], tmp_path / "bert"))


@pytest.mark.parametrize("name", ["./brt", "/no/brt", "models/brt", "a/b/c", "brt", "", "~/brt"])
def test_a_mistyped_path_is_not_a_hub_request(name, hub, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(EncoderError, match="no encoder folder"):
        locate(name, None)
    assert not hub.requests


def test_first_use_without_a_network(hub):
    with pytest.raises(EncoderError, match=r"google-bert/bert-base-chinese.*needs the network"):
        locate("bert-base-chinese", None)


def test_first_use_says_the_size_and_later_uses_ask_nothing(hub, bert, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "verimodal")
    with monkeypatch.context() as patch:
        patch.setattr(huggingface_hub, "get_hf_file_metadata", lambda _: SimpleNamespace(size=44e7))
        patch.setattr(
            huggingface_hub,
            "snapshot_download",
            lambda *_, **__: shutil.copytree(bert, hub.snapshot),
        )
        patch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: hub.snapshot / "weights")
        assert Extractor().pin(tokens_of("someone/tiny")).revision == COMMIT
    assert "someone/tiny (440 MB)" in caplog.text
    assert locate("someone/tiny", None) == locate("someone/tiny", COMMIT)
    assert not hub.requests
    with pytest.raises(EncoderError, match="needs the network"):
        locate("someone/tiny", "d" * 40)


def test_a_pinned_folder_must_not_change(bert, monkeypatch):
    monkeypatch.chdir(bert.parent)
    pinned = Extractor().pin(tokens_of("bert"))
    assert (pinned.encoder, len(pinned.revision)) == (str(bert), 64)
    assert Extractor().pin(pinned) == pinned
    with (bert / "tokenizer.json").open("a") as file:
        file.write(" ")
    with pytest.raises(EncoderError, match="have changed"):
        Extractor().pin(pinned)


def test_pickled_weights_are_refused(bert):
    (bert / "model.safetensors").rename(bert / "pytorch_model.bin")
    with pytest.raises(EncoderError, match=r"has no model\.safetensors"):
        Extractor().embed_texts(tokens_of(bert), ["a dog"])


def test_code_named_by_an_encoder_is_not_run(bert):
    (bert / "own.py").write_text("raise SystemExit('the code ran')")
    config = json.loads((bert / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "own.Model", "AutoConfig": "own.Config"}
    (bert / "config.json").write_text(json.dumps(config))
    assert Extractor().embed_texts(tokens_of(bert), ["a dog"])[0].shape == (4, 32)
    (bert / "config.json").write_text(json.dumps(config | {"model_type": "own"}))
    with pytest.raises(EncoderError, match="of type 'own'"):
        Extractor().embed_texts(tokens_of(bert), ["a dog"])


def test_a_picture_encoder_cannot_read_text(encoders):
    with pytest.raises(EncoderError, match=r"of type 'swin'.*bert"):
        Extractor().width(tokens_of(encoders["swin"]))


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_is_named(file, bert):
    (bert / file).write_bytes((bert / file).read_bytes()[:50])
    with pytest.raises(EncoderError, match=file):
        Extractor().embed_texts(tokens_of(bert), ["a dog"])


def test_missing_weights_are_not_made_up(bert):
    tensors = load_file(bert / "model.safetensors")
    del tensors["encoder.layer.1.output.dense.weight"]
    save_file(tensors, bert / "model.safetensors")
    with pytest.raises(EncoderError, match=r"has no 'encoder\.layer\.1"):
        Extractor().embed_texts(tokens_of(bert), ["a dog"])


def test_a_folder_with_only_a_vocabulary_file(bert):
    expected = Extractor().embed_texts(tokens_of(bert), ["A dog"])[0]
    vocabulary = json.loads((bert / "tokenizer.json").read_text())["model"]["vocab"]
    (bert / "tokenizer.json").unlink()
    (bert / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    assert (Extractor().embed_texts(tokens_of(bert), ["A dog"])[0] == expected).all()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([CHINESE], "The text is in Chinese or Japanese script"),
        ([CHINESE] * 3 + [ENGLISH] * 7, "bert-base-multilingual-cased"),
        (["Акула плывёт по шоссе"], "Cyrillic"),
        ([CHINESE] + [ENGLISH] * 30, None),
        (["The word 你好 means hello", "¿Qué pasó?"], None),
        (["12345 😀", ""], None),
        ([], None),
    ],
)
def test_script_warning(texts, expected, features):
    warning = Extractor().script_warning(features["tokens"], texts)
    assert warning is None if expected is None else expected in warning


def test_a_few_letters_of_a_script_do_not_make_it_known():
    vocabulary = [chr(0x4E00 + number) for number in range(100)] + list("abcdefghij")
    known = scripts.vocabulary_scripts(vocabulary)
    assert scripts.mismatch("chinese", known, [CHINESE]) is None
    assert "bert-base-uncased" in scripts.mismatch("chinese", known, [ENGLISH])


@pytest.mark.real_encoders
@pytest.mark.parametrize(
    ("encoder", "suits", "unsuited"),
    [("bert-base-uncased", ENGLISH, CHINESE), ("bert-base-chinese", CHINESE, ENGLISH)],
)
def test_script_warning_of_the_papers_encoders(encoder, suits, unsuited):
    extractor = Extractor()
    assert extractor.script_warning(tokens_of(encoder), [suits]) is None
    assert "reads poorly" in extractor.script_warning(tokens_of(encoder), [unsuited])


@pytest.mark.parametrize(
    "model_type", ["camembert", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta"]
)
def test_berts_relatives_read_up_to_their_longest_input(model_type, bert):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = AutoConfig.for_model(model_type, vocab_size=2000, max_position_embeddings=22, **sizes)
    AutoModel.from_config(config).save_pretrained(bert)
    assert Extractor().embed_texts(tokens_of(bert), ["a dog " * 50])[0].shape == (20, 16)
