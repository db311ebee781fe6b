"""How a comparison is run."""

from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeInt, PositiveInt

from verimodal.core.settings import Settings
from verimodal.evaluation.comparison import Metric
from verimodal.matching.settings import MatchSettings

DEFAULT_SEEDS = 3


class CompareOptions(Settings):
    """Where a value is None, the suite decides, or else the default."""

    split: str | None = None
    folds: int | None = Field(default=None, ge=2)
    split_seed: NonNegativeInt = Field(default=0, lt=2**32)
    seeds: PositiveInt | None = None
    posts_per_picture: PositiveInt | None = None
    """The most training posts that one picture may have. The test posts stay whole."""
    metric: Metric | None = None
    settings: dict[str, Any] = {}
    """Each applies to the models that have a setting of its name."""
    replace_encoders: dict[str, str] = {}
    predictions: dict[str, Path] = {}
    """Files of scores from models that were trained elsewhere, by their names in the table."""
    differences: tuple[str, str] | None = None
    """The two models whose disagreements are listed. The default is the best two."""
    matching: MatchSettings = MatchSettings()
