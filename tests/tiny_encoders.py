"""Tiny random encoders with the real architectures, so that tests need no download."""

import json
import string
from pathlib import Path

import torch
import transformers as hf
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

WIDTH = 32
_WORDS = """a an and are at breaking by cat city dog fake false fire flood for from green hoax in is
it new news not of official on people photo picture real red report says shark shocking storm
street the this to true was water with blue"""
_TRANSFORMER = {
    "hidden_size": WIDTH,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 2 * WIDTH,
}


def build_all(folder: Path) -> dict[str, str]:
    """Save each encoder in a folder of its own, and give the paths by name."""
    hf.logging.disable_progress_bar()
    built = {"vgg": _save_vgg(Path(folder) / "vgg")}
    for name, build in _BUILDERS.items():
        built[name] = str(Path(folder) / name)
        with torch.random.fork_rng():
            torch.manual_seed(0)
            network, tokenizer = build()
        network.save_pretrained(built[name])
        if tokenizer:
            tokenizer.save(f"{built[name]}/tokenizer.json")
        if name != "bert":
            preprocessing = {"size": 224, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
            Path(built[name], "preprocessor_config.json").write_text(json.dumps(preprocessing))
    return built


def _tokenizer(special: list[str], unknown: str, template: str) -> Tokenizer:
    letters = string.ascii_lowercase + string.digits
    pairs = [first + second for first in string.ascii_lowercase for second in letters[:26]]
    pieces = [*letters, *pairs]
    tokens = [*special, *string.punctuation, *_WORDS.split(), *pieces, *(f"##{p}" for p in pieces)]
    vocabulary = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token=unknown))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(special)
    tokenizer.post_processor = processors.TemplateProcessing(
        single=template, special_tokens=[(token, vocabulary[token]) for token in special]
    )
    return tokenizer


def _bert():
    tokenizer = _tokenizer(["[PAD]", "[UNK]", "[CLS]", "[SEP]"], "[UNK]", "[CLS] $A [SEP]")
    config = hf.BertConfig(
        vocab_size=tokenizer.get_vocab_size(), initializer_range=0.1, **_TRANSFORMER
    )
    network = hf.BertModel(config)
    # The words, not their places, should decide a text's feature.
    torch.nn.init.normal_(network.embeddings.word_embeddings.weight)
    return network, tokenizer


def _resnet():
    config = hf.ResNetConfig(embedding_size=8, hidden_sizes=[16, 16, 32, WIDTH], depths=[1] * 4)
    return hf.ResNetModel(config), None


def _swin():
    config = hf.SwinConfig(
        embed_dim=WIDTH // 8, depths=[1, 1, 2, 1], num_heads=[1, 1, 2, 2], initializer_range=0.2
    )
    return hf.SwinModel(config), None


def _siglip():
    tokenizer = _tokenizer(["<pad>", "<eos>", "<unk>"], "<unk>", "$A <eos>")
    text = {"vocab_size": tokenizer.get_vocab_size(), "bos_token_id": None, "eos_token_id": 1}
    config = hf.SiglipConfig(text_config=_TRANSFORMER | text, vision_config=_TRANSFORMER)
    network = hf.SiglipModel(config)
    # Padding fills most of a window. Were it as loud as the words, all texts would look alike.
    embeddings = network.text_model.embeddings
    torch.nn.init.normal_(embeddings.token_embedding.weight)
    torch.nn.init.zeros_(embeddings.token_embedding.weight[:2])
    torch.nn.init.normal_(embeddings.position_embedding.weight, std=1e-5)
    return network, tokenizer


def _captioner():
    special = ["<pad>", "<unk>", "<end_of_utterance>", "<|im_start|>", "<fake_token_around_image>"]
    tokenizer = _tokenizer([*special, "<global-img>"], "<unk>", "$A")
    text = {"model_type": "llama", "vocab_size": tokenizer.get_vocab_size(), "pad_token_id": 0}
    wide = {"initializer_range": 0.5}
    config = hf.Idefics3Config(
        text_config=_TRANSFORMER | text | wide | {"num_hidden_layers": 1},
        vision_config=_TRANSFORMER | wide | {"image_size": 224, "patch_size": 56},
        pad_token_id=0,
    )
    return hf.Idefics3ForConditionalGeneration(config), tokenizer


def _save_vgg(folder):
    """VGG-11 in timm's layout, with few channels."""
    channels, tensors, before = 8, {}, 3
    shapes = {f"features.{place}": (channels, 3) for place in (0, 3, 6, 8, 11, 13, 16, 18)}
    shapes |= {"pre_logits.fc1": (8 * channels, 7), "pre_logits.fc2": (8 * channels, 1)}
    chance = torch.Generator().manual_seed(0)
    for name, (after, side) in shapes.items():
        weight = torch.randn(after, before, side, side, generator=chance)
        tensors[f"{name}.weight"] = (weight - weight.mean()) * (2 / weight[0].numel()) ** 0.5
        tensors[f"{name}.bias"], before = torch.full((after,), 0.05), after
    preprocessing = {"input_size": [3, 224, 224], "interpolation": "bilinear"}
    preprocessing |= {"mean": [0.5] * 3, "std": [0.25] * 3}
    config = {"architecture": "vgg11", "num_features": before, "pretrained_cfg": preprocessing}
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config))
    save_file(tensors, folder / "model.safetensors")
    return str(folder)


def _dinov2():
    config = hf.Dinov2Config(
        hidden_size=WIDTH, num_hidden_layers=2, num_attention_heads=2, initializer_range=0.2
    )
    return hf.Dinov2Model(config), None


_BUILDERS = {
    "bert": _bert,
    "resnet": _resnet,
    "swin": _swin,
    "siglip": _siglip,
    "dinov2": _dinov2,
    "captioner": _captioner,
}
