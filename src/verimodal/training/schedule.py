"""How long and how fast a neural head is trained."""

from pydantic import PositiveFloat, PositiveInt

from verimodal.core.settings import Settings


class Schedule(Settings):
    epochs: PositiveInt = 100
    patience: PositiveInt = 10
    """Stop after this many epochs without a lower validation loss."""
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-4
