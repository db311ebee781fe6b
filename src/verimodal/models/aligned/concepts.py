"""Comparing embeddings with the concept bank. Nothing here is learned from labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from verimodal.core.post import Post
from verimodal.features.extractor import Extractor
from verimodal.features.specs import TextFeature
from verimodal.models.aligned.bank import Described
from verimodal.models.aligned.content import TEXT, Floats, Vectors

PICTURE_SHARPNESS = 100.0
"""About SigLIP's own scale from a picture's cosine with a text to log-odds."""
TEXT_SHARPNESS = 10.0
"""Cosines between two texts spread much wider, and SigLIP was not trained on them."""


@dataclass(frozen=True)
class ConceptSpace:
    concepts: Sequence[Described]
    directions: Vectors
    """Each concept's unit embedding, times the sharpness."""

    @classmethod
    def of(
        cls, concepts: Sequence[Described], embedded: Mapping[str, Vectors], sharpness: float
    ) -> Self:
        means = np.stack([np.mean([embedded[p] for p in one.phrases], axis=0) for one in concepts])
        return cls(concepts, sharpness * means / np.linalg.norm(means, axis=1, keepdims=True))

    def log_odds(self, embeddings: Vectors) -> Floats:
        """Of suspicious against ordinary, for each row. One concept that fits well is enough."""
        fits, suspicious = self._fits(embeddings), self._side(True)
        odds = fits[:, suspicious].mean(axis=1) / fits[:, ~suspicious].mean(axis=1)
        return np.asarray(np.log(odds))

    def shares(self, embeddings: Vectors, suspicious: bool) -> Floats:
        """How one side's part in `log_odds` divides among the concepts, over all rows."""
        fits = self._fits(embeddings) * self._side(suspicious)
        return np.asarray(np.mean(fits / fits.sum(axis=1, keepdims=True), axis=0))

    def _fits(self, embeddings: Vectors) -> Floats:
        return np.exp(np.asarray(embeddings @ self.directions.T, np.float64))

    def _side(self, suspicious: bool) -> NDArray[np.bool_]:
        return np.array([one.suspicious == suspicious for one in self.concepts])


def embed_phrases(
    concepts: Sequence[Described], extractor: Extractor, feature: TextFeature
) -> dict[str, Vectors]:
    """Through the cache, so that only the first training with an encoder pays for them."""
    phrases = [phrase for concept in concepts for phrase in concept.phrases]
    posts = [Post(phrase, phrase) for phrase in phrases]
    encoded = extractor.encode(posts, {TEXT: feature}, announce=False)
    return {
        phrase: np.mean(encoded.text(TEXT, row), axis=0)  # type: ignore[arg-type]
        for row, phrase in enumerate(phrases)
    }
