"""The papers' tables and figures by name, and each paper's protocol. It loads nothing heavy."""

from dataclasses import dataclass, field
from typing import Literal

from verimodal.core.errors import InputError
from verimodal.workflows.compare import published


@dataclass(frozen=True)
class Protocol:
    split: str
    seeds: int
    figures: tuple[str, ...]
    one_picture_each: bool
    mediaeval_edition: str
    note: str


MCNN = Protocol(
    "random",
    3,
    published.MCNN_FIGURES,
    one_picture_each=False,
    mediaeval_edition="2016",
    note="The paper's protocol: posts with text and a picture, a random 7:1:2 split, and no "
    "calibration.",
)
TEXTCNN_SE = Protocol(
    "auto",
    5,
    published.SE_FIGURES,
    one_picture_each=True,
    mediaeval_edition="2015",
    note="The paper's protocol: a post for each picture, without GIFs and black-and-white ones, "
    "the data's own split, and no calibration. Unlike there, validation posts choose the epoch, "
    "and BERT is frozen unless tune_text is set.",
)

Facts = Literal["counts", "ela_examples", "ela_series", "settings", "parameters", "word_lengths"]


@dataclass(frozen=True)
class Suite:
    summary: str
    protocol: Protocol
    models: tuple[str, ...] = ()
    figures: published.Published = field(default_factory=dict)
    facts: Facts | None = None
    """What it shows instead of trained models."""


def _drawn(summary: str, *models: str) -> Suite:
    return Suite(summary, TEXTCNN_SE, models, published.SE_FIGURES_6_TO_10)


_STAGES = Suite("MCNN's four stages", MCNN, published.MCNN_STAGES, published.MCNN_TABLE_3)
_CURVES = Suite("Accuracy and loss by epoch", TEXTCNN_SE, ("textcnn-se",), published.SE_TABLE_3)

SUITES = {
    "mcnn-table1": Suite("The data's counts", MCNN, facts="counts"),
    "mcnn-table2": Suite(
        "MCNN and its baselines", MCNN, published.MCNN_MODELS, published.MCNN_TABLE_2
    ),
    "mcnn-table3": _STAGES,
    "mcnn-fig3": Suite("Pictures and their error levels", MCNN, facts="ela_examples"),
    "mcnn-fig4": Suite("Error levels after repeated compression", MCNN, facts="ela_series"),
    "mcnn-fig5": _STAGES,
    "mcnn-fig6": Suite(
        "The case study: MCNN with and without its tampering branch",
        MCNN,
        ("mcnn", "mcnn-no-tampering"),
        published.MCNN_TABLE_2,
    ),
    "textcnn-se-table1": Suite("The data's counts", TEXTCNN_SE, facts="counts"),
    "textcnn-se-table2": Suite("The settings", TEXTCNN_SE, facts="settings"),
    "textcnn-se-table3": Suite(
        "Text-CNN with SE, and its baselines", TEXTCNN_SE, published.SE_MODELS, published.SE_TABLE_3
    ),
    "textcnn-se-table4": Suite(
        "Without SE, Text-CNN or both", TEXTCNN_SE, published.SE_MODULES, published.SE_TABLE_4
    ),
    "textcnn-se-table5": Suite("The fusions' parameters", TEXTCNN_SE, facts="parameters"),
    "textcnn-se-fig4": _CURVES,
    "textcnn-se-fig5": _CURVES,
    "textcnn-se-fig6": _drawn(
        "BERT and Swin with and without Text-CNN", "bert", "bert-cnn3", "swin", "swin-cnn3"
    ),
    "textcnn-se-fig7": _drawn("BERT with one to four widths", *(f"bert-cnn{n}" for n in "1234")),
    "textcnn-se-fig8": _drawn("Swin with one to four widths", *(f"swin-cnn{n}" for n in "1234")),
    "textcnn-se-fig9": Suite("Word lengths", TEXTCNN_SE, facts="word_lengths"),
    "textcnn-se-fig10": _drawn("SE and six other fusions", *published.SE_PARAMETERS),
}


def find(name: str) -> Suite:
    if name not in SUITES:
        raise InputError(f"Unknown suite '{name}'. Choose from: {', '.join(SUITES)}.")
    return SUITES[name]
