"""How long and how fast a neural head is trained."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from verimodal.core.settings import Settings

Dropout = Annotated[float, Field(ge=0, lt=1)]


class Schedule(Settings):
    epochs: PositiveInt = 100
    patience: PositiveInt = 10
    """Stop after this many epochs without a lower validation loss."""
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-4
    tuning_rate: PositiveFloat = 2e-5
    """The learning rate of an encoder's tuned layers."""
    bfloat16: bool = False
    """Train in mixed precision where the hardware has it. Scoring stays in float32."""
    picture_dropout: Dropout = 0.5
    """How often a post is shown by its text alone, since a head soon learns pictures by heart."""
    feature_dropout: Dropout = 0.2
    """The share of the encoders' channels that is hidden at each step."""
    average_weights: bool = False
    """Validate and keep a running average that favours the latest steps."""
