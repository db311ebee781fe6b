"""The networks that can be an encoder, and what is known of one without loading it."""

import re
from dataclasses import dataclass, replace
from typing import Any

from verimodal.core.errors import EncoderError, InputError
from verimodal.features.sources import Source
from verimodal.features.specs import EncodedFeature, TextFeature

CAPTION_TOKENS = 20

_BERT_LIKE = ("bert", "camembert", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta")
_MODEL_TYPES = {
    "tokens": _BERT_LIKE,
    "sentence": _BERT_LIKE,
    "aligned": ("siglip",),
    "regions": ("resnet", "swin", "vgg"),
    "summary": ("resnet", "swin", "vgg"),
    "ela": ("resnet", "swin", "vgg"),
    "caption": ("idefics3",),
    "instance": ("dinov2",),
}
# transformers leaves out of config.json what equals its defaults.
_SIGLIP_DEFAULTS = {
    "hidden_size": 768,
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "hidden_act": "gelu_pytorch_tanh",
    "layer_norm_eps": 1e-6,
    "max_position_embeddings": 64,
    "vocab_size": 32_000,
    "image_size": 224,
    "patch_size": 16,
}
_DISTILBERT_NAMES = {"dim": "hidden_size", "n_layers": "num_hidden_layers"}
# These make transformers load other files than model.safetensors, or other libraries.
_REFUSED_KEYS = ("quantization_config", "transformers_weights")


@dataclass(frozen=True)
class Architecture:
    """One network. SigLIP's files hold two: a text tower and a picture tower."""

    source: Source
    model_type: str
    reads_text: bool
    config: dict[str, Any]
    cut: int = 0
    """How many of its top layers are left out."""

    @classmethod
    def of(cls, source: Source, feature: EncodedFeature) -> "Architecture":
        config = source.read_json("config.json")
        model_type, reads_text = str(config.get("model_type")), isinstance(feature, TextFeature)
        if depth := re.fullmatch(r"vgg(11|13|16|19)", str(config.get("architecture"))):
            dense = feature.kind != "regions"
            layers = int(depth[1]) - (1 if dense else 3)
            model_type, config = "vgg", config | {"num_hidden_layers": layers, "dense": dense}
        if model_type not in _MODEL_TYPES[feature.kind]:
            raise EncoderError(
                f"The encoder '{source.name}' is of type '{model_type}' and cannot give the "
                f"'{feature.kind}' feature of a {'text' if reads_text else 'picture'}. Choose an "
                f"encoder of one of these types: {', '.join(_MODEL_TYPES[feature.kind])}."
            )
        if refused := [key for key in _REFUSED_KEYS if config.get(key)]:
            raise EncoderError(
                f"The encoder '{source.name}' sets '{refused[0]}' in config.json. "
                "Choose one with plain floating-point weights."
            )
        if model_type == "siglip":
            tower = config.get("text_config" if reads_text else "vision_config", {})
            config = _SIGLIP_DEFAULTS | tower
        if model_type == "idefics3":
            config = config.get("text_config", {})
        config = {_DISTILBERT_NAMES.get(key, key): value for key, value in config.items()}
        architecture = cls(source, model_type, reads_text, config)
        try:
            architecture.multiply_adds(architecture.longest_input if reads_text else 0)
        except (KeyError, TypeError) as error:
            raise source.damaged("config.json", repr(error)) from None
        if feature.cut is None:
            return architecture
        cut = architecture.layers if feature.cut == "all" else feature.cut
        if cut > architecture.layers:
            raise InputError(
                f"The encoder '{source.name}' has {architecture.layers} layers, so {cut} cannot "
                "be tuned. Choose fewer, or 'all'."
            )
        return replace(architecture, cut=cut)

    @property
    def part(self) -> str:
        """Tells apart the networks that one encoder's files give."""
        tower = "text" if self.reads_text else "dense" if self.config.get("dense") else "picture"
        return f"{tower} less {self.cut} layers" if self.cut else tower

    @property
    def layers(self) -> int:
        if self.model_type in ("resnet", "swin"):
            return int(sum(self.config["depths"]))
        return int(self.config["num_hidden_layers"])

    @property
    def width(self) -> int:
        if self.model_type == "vgg":
            return int(self.config["num_features"]) // (1 if self.config["dense"] else 8)
        if self.model_type == "resnet":
            return int(self.config["hidden_sizes"][-1])
        if self.model_type == "swin":
            return int(self.config["embed_dim"] * 2 ** (len(self.config["depths"]) - 1))
        return int(self.config.get("projection_size") or self.config["hidden_size"])

    @property
    def longest_input(self) -> int:
        """In tokens. RoBERTa and its kin spend two positions on padding."""
        reserved = 0 if self.model_type in ("bert", "distilbert", "electra", "siglip") else 2
        return int(self.config["max_position_embeddings"]) - reserved

    def multiply_adds(self, tokens: int) -> float:
        """Roughly the arithmetic for a text of so many tokens, or for a picture."""
        if self.model_type in ("resnet", "swin"):
            return 4.5e9 * (self.width / (2048 if self.model_type == "resnet" else 768)) ** 2
        if self.model_type == "vgg":
            return float(1.1e9 * self.layers * (self.config["num_features"] / 4096) ** 2)
        if self.model_type == "idefics3":
            return 1.2e11 * (self.width / 576) ** 2
        positions = tokens if self.reads_text else (224 // self.config["patch_size"]) ** 2
        return float(13 * positions * (self.layers - self.cut) * self.width**2)
