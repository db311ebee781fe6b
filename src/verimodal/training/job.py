"""What a model is given to learn from, and what it gives back."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor


@dataclass
class TrainingJob:
    """The training and validation posts together. A model never sees a test post."""

    posts: EncodedPosts
    is_fake: NDArray[np.bool_]
    is_validation: NDArray[np.bool_]
    groups: NDArray[np.int64]
    """Posts of one group share a picture, a text or an event, so no fold may part them."""
    weights: NDArray[np.float64]
    """The posts of one picture share a weight of 1, so that a viral picture counts once."""
    seed: int
    extractor: Extractor


@dataclass
class Fit:
    """Scores of posts by weights that were not fitted to them. Calibration rests on these."""

    held_out_rows: NDArray[np.int64]
    held_out_scores: NDArray[np.float64]
    history: list[dict[str, float]] = field(default_factory=list)
    """For each epoch: `epoch`, and `train_` and `validation_` `loss` and `accuracy`."""
    chosen: dict[str, float] = field(default_factory=dict)
    """What was chosen on held-out posts, such as the epoch."""
