"""The settings of the papers' models. Where a paper gives a value, that is the default."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from verimodal.core.settings import Settings
from verimodal.features.specs import Cleaning, PictureFeature, TextFeature
from verimodal.training.schedule import Dropout, Schedule

SWIN = "microsoft/swin-tiny-patch4-window7-224"

TextLength = Annotated[int, Field(ge=3, le=512)]
Layers = NonNegativeInt | Literal["all"]
Widths = Annotated[
    tuple[PositiveInt, ...],
    Field(min_length=1),
    BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value),
]
Fusion = Literal["se", "none", "e-sum", "e-con", "m-to-o", "o-to-m", "cross-a", "cross-a-c"]


class ReadsText(Settings):
    text_encoder: str = "google-bert/bert-base-uncased"
    text_length: TextLength = 33
    cleaning: Cleaning = "paper"

    def tokens(self, cut: Layers) -> TextFeature:
        return TextFeature(
            kind="tokens",
            encoder=self.text_encoder,
            length=self.text_length,
            cleaning=self.cleaning,
            cut=cut or None,
        )


class TunesText(ReadsText):
    tune_text: Layers = 0
    """How many of the text encoder's top layers are trained with the head."""


class ReadsPictures(Settings):
    image_encoder: str
    tune_image: Layers = 0

    def picture(self, kind: Literal["regions", "summary", "ela"]) -> PictureFeature:
        return PictureFeature(kind=kind, encoder=self.image_encoder, cut=self.tune_image or None)


class McnnSettings(TunesText, ReadsPictures, Schedule):
    image_encoder: str = "microsoft/resnet-50"
    text_length: TextLength = 16
    cleaning: Cleaning = "none"
    dropout: Dropout = 0.4
    feature_dropout: Dropout = 0.4
    average_weights: bool = True
    patience: PositiveInt = 3
    visual_width: PositiveInt = 1024
    hidden_width: PositiveInt = 256
    similarity_weight: Annotated[float, Field(ge=0, le=1)] = 0.3
    """Beta in the joint loss. The label's weight, alpha, is the rest."""
    visual: bool = True
    tampering: bool = True
    fusion: Literal["attention", "concatenation"] = "attention"


class TextCnnSeSettings(TunesText, ReadsPictures, Schedule):
    image_encoder: str = SWIN
    dropout: Dropout = 0.2
    batch_size: PositiveInt = 70
    filters: PositiveInt = 64
    kernel_sizes: Widths = (1, 2, 3)
    reads: Literal["both", "text", "picture"] = "both"
    text_cnn: bool = True
    fusion: Fusion = "se"
    """With neither this nor `text_cnn`, the classifier reads [CLS] and the regions' mean."""
    feed_forward: PositiveInt = 2048
    """The inner width of a transformer fusion's layers."""

    @model_validator(mode="after")
    def _fusion_needs_both(self) -> Self:
        if self.reads != "both" and self.fusion != "none":
            raise ValueError(f"the fusion '{self.fusion}' needs reads=both")
        return self
