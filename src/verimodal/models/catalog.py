"""Every model by name. The command line, the docs and the tests all read this table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from verimodal.core.errors import InputError
from verimodal.core.settings import Settings
from verimodal.models.aligned.settings import AlignedSettings
from verimodal.models.paper_settings import McnnSettings, TextCnnSeSettings

if TYPE_CHECKING:
    from verimodal.models.base import Model


@dataclass(frozen=True)
class Entry:
    summary: str
    family: str
    """The model's class, named rather than imported, since some import torch."""
    settings_class: type[Settings]
    options: Mapping[str, Any] = field(default_factory=dict)
    """How this row differs from its family's defaults."""

    def settings(self, changes: Mapping[str, Any] | None = None) -> Settings:
        return self.settings_class.parse({**self.options, **(changes or {})})

    def build(self, changes: Mapping[str, Any] | None = None) -> "Model[Any]":
        settings = self.settings(changes)
        model: Model[Any] = resolve_name(f"verimodal.models.{self.family}")(settings)
        return model


DEFAULT_MODEL = "aligned"

CATALOG = {
    "aligned": Entry(
        "SigLIP 2's text and picture features, their agreement and described concepts",
        "aligned.model:Aligned",
        AlignedSettings,
    ),
    "mcnn": Entry(
        "BERT, ResNet-50 and ELA branches with a similarity loss and attention fusion",
        "mcnn:Mcnn",
        McnnSettings,
    ),
    "textcnn-se": Entry(
        "Text-CNNs on BERT and Swin-T with SE fusion, with the paper's Twitter settings",
        "textcnn_se:TextCnnSe",
        TextCnnSeSettings,
    ),
    "textcnn-se-weibo": Entry(
        "textcnn-se with the paper's Weibo settings and Chinese BERT",
        "textcnn_se:TextCnnSe",
        TextCnnSeSettings,
        {
            "text_encoder": "google-bert/bert-base-chinese",
            "text_length": 95,
            "learning_rate": 5e-5,
            "dropout": 0.6,
        },
    ),
}


def find(name: str) -> Entry:
    if name not in CATALOG:
        raise InputError(f"Unknown model '{name}'. Choose from: {', '.join(CATALOG)}.")
    return CATALOG[name]
