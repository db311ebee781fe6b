"""The baselines' settings. docs/baselines.md says which are their authors' and which are ours."""

from typing import Annotated

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from verimodal.core.settings import Settings
from verimodal.models.paper_settings import ReadsPictures, ReadsText, TunesText
from verimodal.training.schedule import Dropout, Schedule

VGG_19 = "timm/vgg19.tv_in1k"


class LiwcSettings(Settings):
    dictionary: str | None = None
    """A `.dic` file of your own, in LIWC's format."""
    trees: PositiveInt = 200


class BaselineSchedule(Schedule):
    learning_rate: PositiveFloat = 1e-3
    batch_size: PositiveInt = 64
    dropout: Dropout = 0.2


class VisualSettings(ReadsPictures, BaselineSchedule):
    image_encoder: str = VGG_19
    width: PositiveInt = 32


class WordsAndVggSettings(ReadsText, VisualSettings):
    """Of the text encoder, only the word vectors below its first layer are read."""


class AttRnnSettings(WordsAndVggSettings):
    picture_width: PositiveInt = 512


class EannSettings(WordsAndVggSettings):
    filters: PositiveInt = 20
    event_classifier: bool = True
    events: Annotated[int, Field(ge=2)] = 10
    """The most events that it tells apart."""


class MvaeSettings(WordsAndVggSettings):
    picture_width: PositiveInt = 1024
    latent_width: PositiveInt = 64
    autoencoder_weight: NonNegativeFloat = 1.0


class AmfbSettings(WordsAndVggSettings):
    width: PositiveInt = 64
    factors: PositiveInt = 5
    fused_width: PositiveInt = 128


class SafeSettings(ReadsText, BaselineSchedule):
    captioner: str = "HuggingFaceTB/SmolVLM-256M-Instruct"
    filters: PositiveInt = 128
    width: PositiveInt = 200
    similarity_weight: Annotated[float, Field(ge=0, le=1)] = 0.4


class BertMvnnSettings(TunesText, BaselineSchedule):
    batch_size: PositiveInt = 32
    width: Annotated[int, Field(ge=2, multiple_of=2)] = 64
    pixel_side: Annotated[int, Field(ge=16, le=224)] = 224
