"""Propose ways in which one part of a picture may have been moved onto another."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

_MOST_KEYPOINTS = 5000
_MOST_PAIRS = 1200
_MOST_ATTEMPTS = 30
_NEIGHBOURS = 8
NEAREST_COPY = 12
"""In pixels. Anything nearer is the same spot, or the same edge a little further on."""


@dataclass(frozen=True)
class Move:
    matrix: NDArray[np.float64]
    """The affine map, 2x3, that takes `points` to their look-alikes."""
    points: NDArray[np.float64]


@dataclass(frozen=True)
class _Pairs:
    """Look-alike keypoints, as complex numbers. A pair's `turn` is its rotation and scale."""

    start: NDArray[np.complex64]
    end: NDArray[np.complex64]
    turn: NDArray[np.complex64]
    mirrored: NDArray[np.bool_]


def propose_moves(grey: NDArray[np.uint8]) -> Iterator[Move]:
    """Maps that three or more pairs of SIFT keypoints agree on, best supported first."""
    pairs = _pair_keypoints(grey)
    if pairs is None:
        return
    agree = _agreement(pairs)
    start, end = (np.column_stack([z.real, z.imag]).astype(float) for z in (pairs.start, pairs.end))
    unused = np.ones(len(start), bool)
    for _ in range(_MOST_ATTEMPTS):
        support = (agree & unused).sum(axis=1) * unused
        seed = int(support.argmax())
        if support[seed] < 3:
            return
        group = agree[seed] & unused
        flip = np.array([1, -1 if pairs.mirrored[seed] else 1])
        similar, _ = cv2.estimateAffinePartial2D(
            start[group] * flip, end[group], ransacReprojThreshold=2.5
        )
        unused &= ~group
        if similar is None:
            continue
        matrix = np.asarray(similar * [*flip, 1], np.float64)
        fits = _misses(matrix, start, end) < 2.5
        # With enough points, allow for a copy that was stretched, and gather those further out.
        for _ in range(2):
            if fits.sum() >= 8:
                affine, _ = cv2.estimateAffine2D(start[fits], end[fits], ransacReprojThreshold=1.5)
                matrix = matrix if affine is None else np.asarray(affine, np.float64)
                fits = _misses(matrix, start, end) < 2.5
        unused &= ~fits & (_misses(matrix, end, start) >= 2.5)
        scales = np.linalg.svd(matrix[:, :2], compute_uv=False)
        if fits.sum() >= 3 and scales[1] > max(0.3, scales[0] / 2) and scales[0] < 3.3:
            yield Move(matrix, start[fits])


def _misses(
    matrix: NDArray[np.float64], start: NDArray[np.float64], end: NDArray[np.float64]
) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm(start @ matrix[:, :2].T + matrix[:, 2] - end, axis=1))


def _pair_keypoints(grey: NDArray[np.uint8]) -> _Pairs | None:
    # A low contrast threshold, because what gets cloned is often grass, sand or smoke.
    sift = cv2.SIFT.create(_MOST_KEYPOINTS, contrastThreshold=0.008, enable_precise_upscale=True)
    keypoints, found = sift.detectAndCompute(grey, None)
    if len(keypoints) <= _NEIGHBOURS:
        return None
    # Ties, as in a drawn pattern, carry SIFT past its own limit.
    keypoints, raw = keypoints[:_MOST_KEYPOINTS], np.asarray(found)[:_MOST_KEYPOINTS]
    count = len(keypoints)
    places = np.array([complex(*each.pt) for each in keypoints], np.complex64)
    frames = np.array([each.size * np.exp(1j * np.radians(each.angle)) for each in keypoints])
    plain = np.sqrt(raw / np.maximum(raw.sum(axis=1, keepdims=True), 1))
    # A mirror image's descriptor holds the same numbers in another order.
    flipped = plain.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)].reshape(-1, 128)
    both = np.concatenate([plain, flipped])

    nearest = np.empty((count, _NEIGHBOURS), np.int64)
    distances = np.empty((count, _NEIGHBOURS), np.float32)
    for first in range(0, count, 500):
        rows = slice(first, first + 500)
        alike = plain[rows] @ both.T
        close = np.abs(places[rows, None] - places) < NEAREST_COPY
        alike[np.tile(close, 2)] = 0
        each = np.arange(len(alike))
        for rank in range(_NEIGHBOURS):
            best = nearest[rows, rank] = alike.argmax(axis=1)
            distances[rows, rank] = np.sqrt(np.maximum(2 - 2 * alike[each, best], 1e-6))
            alike[each, best] = 0

    # Measured against a far neighbour, so that several copies do not hide each other.
    ratios = (distances[:, :2] / distances[:, -1:]).ravel()
    chosen = np.argsort(ratios)[:_MOST_PAIRS]
    chosen = chosen[ratios[chosen] < 0.8]
    one, other = chosen // 2, nearest[:, :2].ravel()[chosen]
    mirrored, other = other >= count, other % count
    # A spot with two orientations is two keypoints, and must not vote twice.
    once = np.unique(np.column_stack([places[one], places[other]]), axis=0, return_index=True)[1]
    one, other, mirrored = one[once], other[once], mirrored[once]
    if len(one) < 3:
        return None
    turn = frames[other] / np.where(mirrored, frames[one].conj(), frames[one])
    return _Pairs(places[one], places[other], turn.astype(np.complex64), mirrored)


def _agreement(pairs: _Pairs) -> NDArray[np.bool_]:
    """Whether each pair's own rotation and scale predict each other pair nearby."""
    before = pairs.start - pairs.start[:, None]
    before = np.where(pairs.mirrored[:, None], before.conj(), before)
    miss = np.abs(pairs.end - pairs.end[:, None] - pairs.turn[:, None] * before)
    reach = np.abs(before)
    return np.asarray(
        (miss < 3 + 0.2 * reach)
        & (reach < 120)
        & (np.abs(pairs.turn / pairs.turn[:, None] - 1) < 0.4)
        & (pairs.mirrored == pairs.mirrored[:, None])
    )
