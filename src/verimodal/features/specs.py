"""What a model asks the extractor for. Every field shapes the feature, and so its cache key."""

from typing import Annotated, Literal

from pydantic import Field

from verimodal.core.settings import Settings

FEATURE_VERSION = 1
"""Raise this with any change to the code that alters a feature's values."""

Device = Literal["auto", "cpu", "cuda", "mps"]
Cleaning = Literal["none", "links", "paper"]
Precision = Literal["auto", "float32"]
"""`auto` is the tuned path: integers on a CPU where they are harmless, half precision on CUDA."""
Cut = Annotated[int, Field(ge=1)] | Literal["all"] | None
"""How many of the encoder's top layers are left out. The feature is then what they would read."""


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
    cut: Cut = None


class PictureFeature(Settings):
    """A picture's feature.

    - `regions`: a ResNet's, Swin's or VGG's last feature map, (regions, width).
    - `summary`: VGG's second dense layer, or another encoder's mean of `regions`, (width,).
    - `ela`: the `summary` of the picture's error-level map, (width,).
    - `caption`: the word vectors of a generated caption, padded with zeros, (tokens, width).
    - `instance`: DINOv2's unit embedding, which finds the same picture again, (width,).
    - `aligned`: SigLIP's unit embedding, (width,).
    """

    kind: Literal["regions", "summary", "ela", "caption", "instance", "aligned"]
    encoder: str
    revision: str | None = None
    cut: Cut = None


class PlainText(Settings):
    """Says that a model reads `Post.text` itself. Nothing is encoded."""

    kind: Literal["plain"] = "plain"


class PlainPicture(Settings):
    """A picture's feature that needs no encoder.

    - `pixels`: (3, 224, 224).
    - `frequencies`: the spectra of its block-DCT histograms, (64, 250).
    """

    kind: Literal["pixels", "frequencies"]


EncodedFeature = TextFeature | PictureFeature
Feature = EncodedFeature | PlainText | PlainPicture
