"""Whether two pictures are one: lay one over the other, then compare what lies in both.

Keypoints only propose the overlay. A shared caption, logo or screenshot frame lines up perfectly
too, so the decision rests on how much of the photographic content agrees.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from verimodal.matching.sketch import Keypoints, Sketch

Transform = NDArray[np.float64]
"""A 2 x 3 affine map from one sketch's pixels to another's."""

_DISTINCT_RATIO = 0.85
_FEWEST_INLIERS = 5
_LARGEST_ZOOM = 5.0
_LARGEST_STRETCH = 2.2

_CELL = 16
_SMALLEST_OVERLAP = 0.4
_CELL_AGREES = 0.7
_FAINT_DETAIL = 1.5
_FAINT_STROKE = 1.5
_FEWEST_CELLS = 12
_PHOTOGRAPH_AGREES = 0.6
_DRAWING_AGREES = 0.95
_SAME_COLOUR = 6
_SAME_LIGHT = 10


def same_picture(first: Sketch, second: Sketch) -> float | None:
    """The share of their common content that agrees, or None if they are different pictures."""
    for transform in _overlays(first, second):
        if share := _agreement(first, second, transform):
            return share
    return None


def align(first: Keypoints, second: Keypoints) -> tuple[Transform, int] | None:
    """The plausible map that the most keypoints follow, and at how many places they do."""
    if min(len(first.points), len(second.points)) < _FEWEST_INLIERS:
        return None
    similarity = first.descriptors @ second.descriptors.T
    rows, nearest = np.arange(len(similarity)), similarity.argmax(axis=1)
    best = similarity[rows, nearest]
    mutual = best >= similarity.max(axis=0)[nearest]
    similarity[rows, nearest] = -1
    distinct = 1 - best < _DISTINCT_RATIO**2 * (1 - similarity.max(axis=1))
    kept = mutual & distinct
    # SIFT reports a place once for each of its strong directions, which is no further evidence.
    pairs = np.unique(np.hstack([first.points[kept], second.points[nearest[kept]]]), axis=0)
    if len(pairs) < _FEWEST_INLIERS:
        return None
    transform, inliers = cv2.estimateAffine2D(
        pairs[:, :2].copy(), pairs[:, 2:].copy(), ransacReprojThreshold=2.5, maxIters=500
    )
    if transform is None or inliers.sum() < _FEWEST_INLIERS or not np.isfinite(transform).all():
        return None
    most, least = np.linalg.svd(transform[:, :2], compute_uv=False)
    if most > min(_LARGEST_ZOOM, least * _LARGEST_STRETCH) or least < 1 / _LARGEST_ZOOM:
        return None
    return np.asarray(transform, dtype=np.float64), int(inliers.sum())


def _overlays(first: Sketch, second: Sketch) -> Iterator[Transform]:
    """Edge to edge comes first: it settles most copies, featureless ones too, without keypoints."""
    down, across = np.divide(second.grey.shape, first.grey.shape)
    yield np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2]])
    right = second.grey.shape[1] - 1
    yield np.array([[-across, 0, right - (across - 1) / 2], [0, down, (down - 1) / 2]])
    for keypoints in (first.keypoints, first.keypoints.mirrored()):
        if found := align(keypoints, second.keypoints):
            yield found[0]


def _agreement(first: Sketch, second: Sketch, transform: Transform) -> float | None:
    zoom = np.sqrt(abs(np.linalg.det(transform[:, :2])))
    if zoom > 1:
        # Compare in the frame where the common part is smaller: the other has detail to spare.
        first, second, zoom = second, first, 1 / zoom
        transform = np.asarray(cv2.invertAffineTransform(transform), dtype=np.float64)
    size = second.grey.shape[::-1]
    source = cv2.GaussianBlur(first.grey, (0, 0), 0.4 / zoom) if zoom < 0.8 else first.grey
    laid = cv2.warpAffine(source, transform, size, borderMode=cv2.BORDER_REPLICATE)
    covered = cv2.warpAffine(np.ones_like(first.grey), transform, size, flags=cv2.INTER_NEAREST)
    if covered.mean() / zoom**2 < _SMALLEST_OVERLAP:
        return None
    inside = _cells(covered).mean(axis=1) > 0.9
    if inside.sum() < _FEWEST_CELLS:
        return None

    marked, agrees = _compare(_detail(laid)[inside], _detail(second.grey)[inside], _FAINT_DETAIL)
    photographic = marked & ~(_plain(laid) & _plain(second.grey))[inside]
    if photographic.sum() >= max(_FEWEST_CELLS, marked.sum() / 4):
        share = float(agrees[photographic].mean())
        if share < _PHOTOGRAPH_AGREES:
            return None
        # Filters change the light freely, so it is asked about only where lettering prevails.
        if photographic.sum() >= marked.sum() / 2:
            return share
        lit_alike = _lit_alike(_cells(laid)[inside], _cells(second.grey)[inside], agrees & marked)
        return share if lit_alike else None

    # Text, a drawing or a blank has little to go by, so nearly all must agree, colours too.
    marked, agrees = _compare(_strokes(laid)[inside], _strokes(second.grey)[inside], _FAINT_STROKE)
    share = float(agrees[marked].mean()) if marked.any() else 1.0
    if share < _DRAWING_AGREES:
        return None
    colours = cv2.warpAffine(first.colours, transform, size, borderMode=cv2.BORDER_REPLICATE)
    tones, other_tones = _tones(colours)[inside], _tones(second.colours)[inside]
    if marked.any() and min(np.ptp(tones, axis=1).max(), np.ptp(other_tones, axis=1).max()) < 2:
        tones, other_tones = _tones(laid)[inside], _tones(second.grey)[inside]
    return share if np.quantile(np.abs(tones - other_tones), 0.98) <= _SAME_COLOUR else None


def _cells(image: NDArray[np.generic]) -> NDArray[np.float32]:
    rows, columns = image.shape[0] // _CELL, image.shape[1] // _CELL
    grid = image[: rows * _CELL, : columns * _CELL].reshape(rows, _CELL, columns, _CELL)
    return grid.swapaxes(1, 2).reshape(rows * columns, -1).astype(np.float32)


def _compare(
    one: NDArray[np.float32], other: NDArray[np.float32], faint: float
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which cells show something in either picture, and which correlate."""
    strength, other_strength = one.std(axis=1), other.std(axis=1)
    covariance = (one * other).mean(axis=1) - one.mean(axis=1) * other.mean(axis=1)
    agrees = covariance > _CELL_AGREES * np.maximum(strength * other_strength, 1e-3)
    return np.maximum(strength, other_strength) > faint, agrees


def _detail(grey: NDArray[np.generic]) -> NDArray[np.float32]:
    """Each cell without the finest grain, which compression alters, and without its lighting."""
    levels = grey.astype(np.float32)
    return _cells(cv2.GaussianBlur(levels, (0, 0), 1.0) - cv2.GaussianBlur(levels, (0, 0), 4.0))


def _strokes(grey: NDArray[np.generic]) -> NDArray[np.float32]:
    """Each cell's upright edges. In `_detail`, any two lines of small print look alike."""
    return _cells(np.gradient(cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 1.0), axis=1))


def _plain(grey: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Which cells are largely one level, as are letters and icons on their background."""
    levels = np.sort(_cells(grey), axis=1)
    run = levels.shape[1] // 3
    # Compression ruffles the background around a letter, in proportion to the letter's contrast.
    tolerance = np.maximum(2, (levels[:, -1] - levels[:, 0]) / 20)
    return np.asarray((levels[:, run:] - levels[:, :-run]).min(axis=1) <= tolerance)


def _lit_alike(
    one: NDArray[np.float32], other: NDArray[np.float32], agrees: NDArray[np.bool_]
) -> bool:
    """Whether most cells are equally light, but for a change of brightness and contrast.

    Lettering can be all the detail there is, and then only this tells two skies behind it apart.
    """
    gain = other[agrees].std() / max(one[agrees].std(), 1)
    offsets = other.mean(axis=1) - gain * one.mean(axis=1)
    return bool(np.median(np.abs(offsets - np.median(offsets[agrees]))) <= _SAME_LIGHT)


def _tones(image: NDArray[np.generic]) -> NDArray[np.float32]:
    """Each cell's mean, in each channel."""
    channels = np.moveaxis(np.atleast_3d(image), 2, 0)
    return np.stack([_cells(channel).mean(axis=1) for channel in channels], axis=1)
