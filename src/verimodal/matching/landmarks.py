"""What is kept of a picture to verify a copy once the file is gone: a few keypoints and a hash."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from verimodal.core.post import ImageRef
from verimodal.core.progress import progress
from verimodal.features.extractor import Extractor
from verimodal.matching.geometry import align
from verimodal.matching.memo import Memo
from verimodal.matching.pictures import View
from verimodal.matching.sketch import Keypoints, Sketch

_KEPT = 56
_FEWEST_INLIERS = 6
_HASH_BITS_APART = 8
_COLOUR_APART = 6

LANDMARKS = np.dtype(
    [
        ("count", "u1"),
        ("points", "u1", (_KEPT, 2)),
        ("bits", "u1", (_KEPT, 16)),
        ("shape", "<u2", 2),
        ("hash", "u1", 8),
        ("colour", "u1", 3),
    ]
)
"""Places are in 255ths of the sketch, and a descriptor keeps one bit of each of its 128 values."""


class Marker:
    """Gives a view's landmarks, as the bytes of one `LANDMARKS` record, computing each once."""

    def __init__(
        self, extractor: Extractor, sketch_of: Callable[[ImageRef], Sketch] = Sketch.of
    ) -> None:
        self._memo = Memo(extractor, "landmarks of pictures", _mark, Sketch)
        self._sketch_of = sketch_of

    def marks(self, view: View) -> NDArray[np.uint8]:
        return self._memo.get(view.digest, lambda: _mark(self._sketch_of(view.ref))).astype(
            np.uint8
        )


def mark_all(views: Sequence[View], extractor: Extractor) -> NDArray[np.uint8]:
    records = np.zeros((len(views), LANDMARKS.itemsize), dtype=np.uint8)
    if views:
        marker = Marker(extractor)
        with progress("Fingerprinting pictures", len(views)) as advance:
            for row, view in enumerate(views):
                records[row] = marker.marks(view)
                advance(1)
    return records


def _mark(sketch: Sketch) -> NDArray[np.uint8]:
    keypoints = sketch.keypoints
    ranked = np.argsort(-keypoints.prominence, kind="stable")
    first_at_place = np.sort(np.unique(keypoints.points[ranked], axis=0, return_index=True)[1])
    kept = ranked[first_at_place[:_KEPT]]
    record = np.zeros((), dtype=LANDMARKS)
    record["count"], record["shape"] = len(kept), sketch.grey.shape[::-1]
    record["points"][: len(kept)] = np.rint(keypoints.points[kept] / record["shape"] * 255)
    record["bits"][: len(kept)] = np.packbits(_bits(keypoints.descriptors[kept]), axis=1)
    record["hash"] = _hash(sketch.grey)
    record["colour"] = sketch.colours.mean(axis=(0, 1))
    return np.frombuffer(record.tobytes(), dtype=np.uint8)


class Suspect:
    """A picture that may be a copy, made ready to be tried against many pictures' landmarks."""

    def __init__(self, sketch: Sketch) -> None:
        self._colour = sketch.colours.mean(axis=(0, 1))
        self._hashes = np.stack([_hash(sketch.grey), _hash(sketch.grey[:, ::-1])])
        both = sketch.keypoints, sketch.keypoints.mirrored()
        self._keypoints = [_signed(one.points, _bits(one.descriptors)) for one in both]

    def fits(self, marks: NDArray[np.uint8]) -> bool:
        """Whether it is probably a copy of the picture that gave the marks."""
        record = marks.view(LANDMARKS)[0]
        bits_apart = np.bitwise_count(self._hashes ^ record["hash"]).sum(axis=1).min()
        colour_apart = np.abs(self._colour - record["colour"]).max()
        if bits_apart <= _HASH_BITS_APART and colour_apart <= _COLOUR_APART:
            return True
        count = int(record["count"])
        known = _signed(
            (record["points"][:count] / 255 * record["shape"]).astype(np.float32),
            np.unpackbits(record["bits"][:count], axis=1),
        )
        alignments = (align(known, keypoints) for keypoints in self._keypoints)
        return any(found and found[1] >= _FEWEST_INLIERS for found in alignments)


def _bits(descriptors: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.asarray(descriptors > descriptors.mean(axis=1, keepdims=True), dtype=np.uint8)


def _signed(points: NDArray[np.float32], bits: NDArray[np.uint8]) -> Keypoints:
    unit = (bits.astype(np.float32) * 2 - 1) / np.float32(np.sqrt(128))
    return Keypoints(points, unit, np.zeros(len(points), dtype=np.float32))


def _hash(grey: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The signs of the 64 slowest waves. Faint waves count as absent, so that noise flips none."""
    small = cv2.resize(grey.astype(np.float32), (32, 32), interpolation=cv2.INTER_AREA)
    return np.packbits(cv2.dct(small)[:8, :8] > 4)
