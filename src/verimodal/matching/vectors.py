"""Unit vectors stored at one byte a dimension, and exact search among them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.int8]


def quantise(vectors: Sequence[NDArray[np.float32]] | NDArray[np.float32]) -> Codes:
    """Keep each row's direction, to a cosine of about 0.9999."""
    rows = np.asarray(vectors, dtype=np.float32)
    largest = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12)
    return np.asarray(np.rint(rows * (127 / largest)), dtype=np.int8)


def restore(codes: Codes) -> NDArray[np.float32]:
    rows = codes.astype(np.float32)
    rows /= _lengths(rows)
    return rows


def cosines_to(codes: Codes, queries: NDArray[np.float32]) -> NDArray[np.float32]:
    """(codes, queries), for unit queries. For codes used once it is quicker than `restore`."""
    rows = codes.astype(np.float32)
    return rows @ queries.T / _lengths(rows)


def best_rows(cosines: NDArray[np.float32], floor: float, count: int) -> NDArray[np.int64]:
    """The rows of the `count` highest cosines that reach `floor`, highest first."""
    rows = np.flatnonzero(cosines >= floor)
    return rows[np.argsort(-cosines[rows], kind="stable")[:count]]


def _lengths(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.maximum(np.sqrt(np.vecdot(rows, rows)), 1)[:, None], dtype=np.float32)
