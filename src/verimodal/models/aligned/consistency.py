"""Whether a text is about a picture. It is no sign of truth: a false claim can fit its picture."""

import numpy as np

from verimodal.models.aligned.content import Floats, Vectors

USUAL_LINE = np.array([60.0, -1.5])
"""Slope and intercept from `closeness` to log-odds, rounded from tweets and their pictures."""


def closeness(texts: Vectors, pictures: Vectors, neutral_text: Vectors) -> Floats:
    """The cosine, less the picture's with a neutral text: some pictures are near every text."""
    return np.asarray(np.sum((texts - neutral_text) * pictures, axis=-1), np.float64)


def consistency(text: Vectors, pictures: Vectors, neutral_text: Vectors, line: Floats) -> float:
    """The chance that the pictures are the text's own and not another post's, from even odds."""
    log_odds = line[0] * closeness(text, pictures, neutral_text) + line[1]
    return float(1 / (1 + np.exp(-log_odds)))
