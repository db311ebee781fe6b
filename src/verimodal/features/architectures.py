"""The networks that can be an encoder, and what is known of one without loading it."""

from dataclasses import dataclass
from typing import Any

from verimodal.core.errors import EncoderError
from verimodal.features.sources import Source
from verimodal.features.specs import Feature, TextFeature

_BERT_LIKE = ("bert", "camembert", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta")
_MODEL_TYPES = {
    "tokens": _BERT_LIKE,
    "sentence": _BERT_LIKE,
    "aligned": ("siglip",),
    "regions": ("resnet", "swin"),
    "ela": ("resnet", "swin"),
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

    @classmethod
    def of(cls, source: Source, feature: Feature) -> "Architecture":
        config = source.read_json("config.json")
        model_type, reads_text = str(config.get("model_type")), isinstance(feature, TextFeature)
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
        config = {_DISTILBERT_NAMES.get(key, key): value for key, value in config.items()}
        architecture = cls(source, model_type, reads_text, config)
        try:
            architecture.multiply_adds(architecture.longest_input if reads_text else 0)
        except (KeyError, TypeError) as error:
            raise source.damaged("config.json", repr(error)) from None
        return architecture

    @property
    def width(self) -> int:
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
        positions = tokens if self.reads_text else (224 // self.config["patch_size"]) ** 2
        return float(13 * positions * self.config["num_hidden_layers"] * self.width**2)
