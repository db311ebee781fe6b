"""What a model asks the extractor for. Every field shapes the feature, and so its cache key."""

from typing import Literal

from pydantic import Field

from verimodal.core.settings import Settings

FEATURE_VERSION = 1
"""Raise this with any change to the code that alters a feature's values."""

Device = Literal["auto", "cpu", "cuda", "mps"]
Cleaning = Literal["none", "links", "paper"]
Precision = Literal["auto", "float32"]
"""`auto` is the tuned path: integers on a CPU where they are harmless, half precision on CUDA."""


class TextFeature(Settings):
    """A text's feature.

    - `tokens`: a BERT-like encoder's last layer, (at most `length`, width), without padding.
    - `sentence`: the mean of those tokens at unit length, (width,).
    - `aligned`: SigLIP's unit embedding of each 64-token window within the first `length`
      tokens, (windows, width).
    """

    kind: Literal["tokens", "sentence", "aligned"]
    encoder: str
    revision: str | None = None
    length: int = Field(ge=3)
    cleaning: Cleaning = "none"
    """`links` removes URLs; `paper` removes URLs, punctuation and emoticons."""


class PictureFeature(Settings):
    """A picture's feature.

    - `regions`: a ResNet's or Swin's last feature map, (regions, width).
    - `ela`: the mean of `regions` over the picture's error-level map, (width,).
    - `instance`: DINOv2's unit embedding, which finds the same picture again, (width,).
    - `aligned`: SigLIP's unit embedding, (width,).
    """

    kind: Literal["regions", "ela", "instance", "aligned"]
    encoder: str
    revision: str | None = None


Feature = TextFeature | PictureFeature
