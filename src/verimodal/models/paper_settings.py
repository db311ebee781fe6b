"""The settings of the papers' models. Where a paper gives a value, that is the default."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt, field_validator

from verimodal.training.schedule import Dropout, Schedule

TextLength = Annotated[int, Field(ge=3, le=512)]


class NeuralSettings(Schedule):
    text_encoder: str = "google-bert/bert-base-uncased"
    image_encoder: str
    text_length: TextLength
    cleaning: Literal["none", "links", "paper"]
    dropout: Dropout


class McnnSettings(NeuralSettings):
    image_encoder: str = "microsoft/resnet-50"
    text_length: TextLength = 16
    cleaning: Literal["none", "links", "paper"] = "none"
    dropout: Dropout = 0.4
    feature_dropout: Dropout = 0.4
    average_weights: bool = True
    patience: PositiveInt = 3
    visual_width: PositiveInt = 1024
    hidden_width: PositiveInt = 256
    similarity_weight: Annotated[float, Field(ge=0, le=1)] = 0.3
    """Beta in the joint loss. The label's weight, alpha, is the rest."""


class TextCnnSeSettings(NeuralSettings):
    image_encoder: str = "microsoft/swin-tiny-patch4-window7-224"
    text_length: TextLength = 33
    cleaning: Literal["none", "links", "paper"] = "paper"
    dropout: Dropout = 0.2
    batch_size: PositiveInt = 70
    filters: PositiveInt = 64
    kernel_sizes: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (1, 2, 3)

    @field_validator("kernel_sizes", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        return value.split(",") if isinstance(value, str) else value
