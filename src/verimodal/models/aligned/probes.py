"""Ridge regressions on embeddings and n-grams, for every fold and strength, in bounded memory.

Both classes count alike in every fit. Otherwise a held-out event of fakes alone would be scored by
a fit that saw few fakes, and pooled held-out scores would point the wrong way.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr

from verimodal.models.aligned.content import Floats, Vectors
from verimodal.models.aligned.ngrams import Hashes, hash_ngrams, ngram_vector
from verimodal.models.aligned.regression import balanced

FOLDS = 5
ALL_FOLDS = FOLDS
"""The index of the fit that leaves nothing out."""

# Penalties on the mean loss, so that scores have one scale whatever a fold's size.
EMBEDDING_STRENGTHS = (3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5)
NGRAM_STRENGTHS = (1e-2, 1e-3, 1e-4)

_MOST_NGRAMS_HELD = 20_000_000
_LARGEST_VOCABULARY = 500_000
_SOLVER_STEPS = 30


@dataclass(frozen=True)
class Labelled:
    is_fake: NDArray[np.bool_]
    weights: Floats
    folds: NDArray[np.int64]

    def __getitem__(self, rows: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Labelled":
        return Labelled(self.is_fake[rows], self.weights[rows], self.folds[rows])


@dataclass(frozen=True)
class Probes:
    strengths: Sequence[float]
    slopes: Vectors
    """(the fold left out, inputs, strength)."""
    centres: Floats
    """(the fold left out, strength): the score halfway between the two classes."""


class Moments:
    """The sums that a ridge regression needs, by fold and class, so that no post is kept."""

    def __init__(self, width: int) -> None:
        self._weights = np.zeros((FOLDS, 2))
        self._sums = np.zeros((FOLDS, 2, width))
        self._products = np.zeros((FOLDS, 2, width, width))

    def add(self, vectors: Vectors, labelled: Labelled) -> None:
        for cell in np.ndindex(self._weights.shape):
            rows = (labelled.folds == cell[0]) & (labelled.is_fake == cell[1])
            weighted = vectors[rows].T * labelled.weights[rows]
            self._weights[cell] += labelled.weights[rows].sum()
            self._sums[cell] += weighted.sum(axis=1)
            self._products[cell] += weighted @ vectors[rows]

    def solve(self) -> Probes:
        strengths = np.array(EMBEDDING_STRENGTHS)
        slopes = np.zeros((FOLDS + 1, self._sums.shape[-1], len(strengths)), np.float32)
        centres = np.zeros((FOLDS + 1, len(strengths)))
        for left_out in range(FOLDS + 1):
            kept = np.arange(FOLDS) != left_out
            totals = self._weights[kept].sum(axis=0)
            if not totals.all():
                continue
            shares = kept[:, None] / totals
            real, fake = np.einsum("fc,fcw->cw", shares, self._sums)
            middle = (real + fake) / 2
            covariance = np.tensordot(shares / 2, self._products) - np.outer(middle, middle)
            variances, axes = np.linalg.eigh(covariance)
            along_axes = ((fake - real) / 2 @ axes)[:, None] / (variances[:, None] + strengths)
            slopes[left_out] = axes @ along_axes
            centres[left_out] = middle @ slopes[left_out]
        return Probes(EMBEDDING_STRENGTHS, slopes, centres)


def fit_ngrams(texts: Sequence[str], labelled: Labelled, seed: int) -> tuple[Hashes, Probes]:
    """The vocabulary and its probes, from as many of the texts as fit in memory."""
    rows, vocabulary, design = _sample_ngrams(texts, labelled, seed)
    labelled = labelled[rows]
    slopes = np.zeros((FOLDS + 1, len(vocabulary), len(NGRAM_STRENGTHS)), np.float32)
    centres = np.zeros((FOLDS + 1, len(NGRAM_STRENGTHS)))
    signs = np.where(labelled.is_fake, 1, -1)
    for left_out in range(FOLDS + 1):
        weights = balanced(labelled.is_fake, labelled.weights * (labelled.folds != left_out))
        if not weights.any() or not len(vocabulary):
            continue
        roots = np.sqrt(weights / weights.sum())
        weighted = sparse.diags_array(roots) @ design
        # The commonest n-grams are in every text, and so serve as the intercept.
        for column, strength in enumerate(NGRAM_STRENGTHS):
            solution = lsqr(weighted, roots * signs, damp=strength**0.5, iter_lim=_SOLVER_STEPS)
            slopes[left_out, :, column] = solution[0]
        centres[left_out] = roots**2 @ (design @ slopes[left_out])
    return vocabulary, Probes(NGRAM_STRENGTHS, slopes, centres)


def _sample_ngrams(
    texts: Sequence[str], labelled: Labelled, seed: int
) -> tuple[NDArray[np.intp], Hashes, sparse.csr_array]:
    # Posts that count for more come sooner, so that a rare class is not sampled away.
    worth = balanced(labelled.is_fake, labelled.weights)
    order = np.argsort(-worth / np.random.default_rng(seed).exponential(size=len(texts)))
    hashed, held = [], 0
    for row in order:
        hashed.append(hash_ngrams(texts[row]))
        if (held := held + len(hashed[-1])) > _MOST_NGRAMS_HELD:
            break
    hashes, counts = np.unique(
        np.concatenate([np.empty(0, np.uint32), *hashed]), return_counts=True
    )
    # An n-gram of one text alone teaches little, and would say most about that text.
    commonest = np.argsort(-counts, kind="stable")[: min(_LARGEST_VOCABULARY, np.sum(counts > 1))]
    vocabulary = hashes[np.sort(commonest)]
    places, values = [np.empty(0, np.int32)], [0.0]
    for text_hashes in hashed:
        known, value = ngram_vector(text_hashes, vocabulary)
        places.append(known.astype(np.int32))
        values.append(value)
    lengths = np.array([len(known) for known in places])
    entries = np.repeat(np.array(values, np.float32), lengths)
    parts = (entries, np.concatenate(places), np.cumsum(lengths, dtype=np.int32))
    design = sparse.csr_array(parts, shape=(len(hashed), len(vocabulary)))
    return order[: len(hashed)], vocabulary, design
