"""Every model by name. The command line, the docs and the tests all read this table."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from verimodal.core.errors import InputError
from verimodal.core.settings import Settings
from verimodal.models.aligned.settings import AlignedSettings
from verimodal.models.baselines import settings as baselines
from verimodal.models.paper_settings import McnnSettings, TextCnnSeSettings

if TYPE_CHECKING:
    from verimodal.models.base import Model

Role = Literal["model", "baseline", "ablation"]


@dataclass(frozen=True)
class Entry:
    summary: str
    family: str
    """The model's class, named rather than imported, since some import torch."""
    settings_class: type[Settings]
    options: Mapping[str, Any] = field(default_factory=dict)
    """How this row differs from its family's defaults."""
    role: Role = "model"

    def varied(self, summary: str, *, role: Role = "ablation", **options: Any) -> "Entry":
        return replace(self, summary=summary, role=role, options={**self.options, **options})

    def settings(self, changes: Mapping[str, Any] | None = None) -> Settings:
        return self.settings_class.parse({**self.options, **(changes or {})})

    def build(self, changes: Mapping[str, Any] | None = None) -> "Model[Any]":
        settings = self.settings(changes)
        return self.family_class()(settings)

    def family_class(self) -> "type[Model[Any]]":
        found: type[Model[Any]] = resolve_name(f"verimodal.models.{self.family}")
        return found


def _baseline(summary: str, family: str, settings: type[Settings]) -> Entry:
    return Entry(summary, f"baselines.{family}", settings, role="baseline")


DEFAULT_MODEL = "aligned"
WEIBO_PRESET = {
    "text_encoder": "google-bert/bert-base-chinese",
    "text_length": 95,
    "learning_rate": 5e-5,
    "dropout": 0.6,
}

_MCNN = Entry(
    "BERT, ResNet-50 and ELA branches with a similarity loss and attention fusion",
    "mcnn:Mcnn",
    McnnSettings,
)
_SE = Entry(
    "Text-CNNs on BERT and Swin-T with SE fusion, with the paper's Twitter settings",
    "textcnn_se:TextCnnSe",
    TextCnnSeSettings,
)
_EANN = _baseline(
    "A Text-CNN and VGG, against an event classifier", "eann:Eann", baselines.EannSettings
)
_EARLY_STAGE: dict[str, Any] = {"tampering": False, "fusion": "concatenation"}
# A lone linear layer on frozen features would not converge at the parent's rate.
_LINEAR: dict[str, Any] = {"text_cnn": False, "fusion": "none", "learning_rate": 2e-3}
_FUSIONS = {
    "e-sum": "transformer layers on the sum of tokens and regions",
    "e-con": "transformer layers on tokens and regions in a row",
    "m-to-o": "a transformer for each, then one for both",
    "o-to-m": "a transformer for both, then one for each",
    "cross-a": "cross-attention",
    "cross-a-c": "cross-attention, then a transformer for both",
}

CATALOG = {
    "aligned": Entry(
        "SigLIP 2's text and picture features, their agreement and described concepts",
        "aligned.model:Aligned",
        AlignedSettings,
    ),
    "mcnn": _MCNN,
    "textcnn-se": _SE,
    "textcnn-se-weibo": _SE.varied(
        "textcnn-se with the paper's Weibo settings and Chinese BERT", role="model", **WEIBO_PRESET
    ),
    "liwc": _baseline("Word categories into a random forest", "liwc:Liwc", baselines.LiwcSettings),
    "visual": _baseline("VGG alone", "visual:Visual", baselines.VisualSettings),
    "vqa": _baseline("The product of an LSTM and VGG", "vqa:Vqa", baselines.WordsAndVggSettings),
    "att-rnn": _baseline(
        "An LSTM whose words attend over VGG", "att_rnn:AttRnn", baselines.AttRnnSettings
    ),
    "eann": _EANN,
    "eann-no-events": _EANN.varied(
        "eann without its event classifier", role="baseline", event_classifier=False
    ),
    "mvae": _baseline(
        "A variational autoencoder of text and VGG", "mvae:Mvae", baselines.MvaeSettings
    ),
    "safe": _baseline(
        "Text-CNNs on the text and on a generated caption, with their similarity",
        "safe:Safe",
        baselines.SafeSettings,
    ),
    "bert-mvnn": _baseline(
        "BERT, and MVNN on pixels and frequencies, fused late",
        "bert_mvnn:BertMvnn",
        baselines.BertMvnnSettings,
    ),
    "amfb": _baseline(
        "An attentive BiLSTM and BiGRU with factorised bilinear pooling",
        "amfb:Amfb",
        baselines.AmfbSettings,
    ),
    "bert": _SE.varied("BERT's [CLS] alone", role="baseline", reads="text", **_LINEAR),
    "swin": _SE.varied("Swin-T's mean region alone", role="baseline", reads="picture", **_LINEAR),
    "mcnn-text": _MCNN.varied("MCNN's first stage: text", visual=False, **_EARLY_STAGE),
    "mcnn-visual": _MCNN.varied(
        "MCNN's second stage: also visual semantics", similarity_weight=0, **_EARLY_STAGE
    ),
    "mcnn-similarity": _MCNN.varied("MCNN's third stage: also the similarity loss", **_EARLY_STAGE),
    "mcnn-no-tampering": _MCNN.varied("mcnn without its ELA branch", tampering=False),
    "textcnn-se-no-se": _SE.varied("textcnn-se without SE fusion", fusion="none"),
    "textcnn-se-no-cnn": _SE.varied("textcnn-se without Text-CNNs", text_cnn=False),
    "textcnn-se-no-se-no-cnn": _SE.varied("[CLS] and the mean region, joined", **_LINEAR),
    **{
        f"{encoder}-cnn{widest}": _SE.varied(
            f"{encoder} with a Text-CNN of widths up to {widest}",
            reads=part,
            fusion="none",
            kernel_sizes=tuple(range(1, widest + 1)),
        )
        for encoder, part in (("bert", "text"), ("swin", "picture"))
        for widest in (1, 2, 3, 4)
    },
    **{
        name: _SE.varied(f"BERT and Swin-T fused by {how}", fusion=name, text_cnn=False)
        for name, how in _FUSIONS.items()
    },
}


def find(name: str) -> Entry:
    if name not in CATALOG:
        raise InputError(f"Unknown model '{name}'. Choose from: {', '.join(CATALOG)}.")
    return CATALOG[name]
