"""Which encoders have a tuned path. All others run in PyTorch, in float32."""

from dataclasses import dataclass, field
from typing import Any

from verimodal.features.architectures import Architecture
from verimodal.features.tuned.weights import Weights

NARROWEST = 128
"""A narrower encoder is quick as it is, and has too few channels to average out rounding."""


@dataclass(frozen=True)
class Plan:
    quantised: bool
    marker: str
    """A tensor whose name shows that the checkpoint has the usual layout. For a text encoder it
    is the token table, which stays outside the graph."""
    assumes: dict[str, Any] = field(default_factory=dict)
    """Settings that the graph takes for granted. They are transformers' defaults."""


_GELU = {"hidden_act": "gelu"}
_TANH_GELU = {"hidden_act": "gelu_pytorch_tanh"}
_PLANS = {
    ("bert", True): Plan(
        True,
        "embeddings.word_embeddings.weight",
        _GELU | {"position_embedding_type": "absolute", "is_decoder": False},
    ),
    ("siglip", True): Plan(True, "text_model.embeddings.token_embedding.weight", _TANH_GELU),
    ("siglip", False): Plan(True, "vision_model.head.probe", _TANH_GELU),
    ("swin", False): Plan(
        True,
        "encoder.layers.0.blocks.0.attention.self.query.weight",
        _GELU | {"use_absolute_embeddings": False, "image_size": 224, "window_size": 7},
    ),
    # Matching compares its cosines with fixed thresholds, which rounding would blur.
    ("dinov2", False): Plan(
        False, "encoder.layer.0.attention.attention.query.weight", _GELU | {"use_swiglu_ffn": False}
    ),
    # Error-level maps are unlike any picture that ranges could be calibrated on.
    ("resnet", False): Plan(
        False,
        "embedder.embedder.convolution.weight",
        {
            "hidden_act": "relu",
            "layer_type": "bottleneck",
            "downsample_in_first_stage": False,
            "downsample_in_bottleneck": False,
        },
    ),
}


def plan_for(architecture: Architecture) -> Plan:
    return _PLANS[architecture.model_type, architecture.reads_text]


def covers(architecture: Architecture) -> bool:
    plan = _PLANS.get((architecture.model_type, architecture.reads_text))
    return (
        plan is not None
        and (architecture.reads_text or not architecture.cut)
        and architecture.width >= NARROWEST
        and all(architecture.config.get(key, value) == value for key, value in plan.assumes.items())
        and plan.marker in Weights(architecture.source)
    )
