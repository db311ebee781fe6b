"""The small copy of a picture, and its keypoints, on which pictures are compared."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture

SIDE = 288
"""A sketch has about the area of a square of this side, whatever the picture's size."""

_KEYPOINTS = 500
# A SIFT descriptor is 4 x 4 cells of 8 directions. In a mirror the rows of cells change places
# and the directions run backwards, so a mirrored picture needs no keypoints of its own.
_MIRRORED_ORDER = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


@dataclass(frozen=True)
class Keypoints:
    points: NDArray[np.float32]
    """(n, 2): x and y in the sketch."""
    descriptors: NDArray[np.float32]
    """(n, 128), at unit length."""
    prominence: NDArray[np.float32]
    """Large and contrasty keypoints, which outlast rescaling and recompression, rank high."""

    def mirrored(self) -> "Keypoints":
        """The same places, described as they look in a mirror."""
        return Keypoints(self.points, self.descriptors[:, _MIRRORED_ORDER], self.prominence)


class Sketch:
    def __init__(self, picture: Image.Image) -> None:
        stretch = float(np.clip(np.sqrt(picture.width / picture.height), 1 / 6, 6))
        size = round(SIDE * stretch), round(SIDE / stretch)
        small = picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
        self.grey: NDArray[np.uint8] = np.asarray(small.convert("L"))
        self.colours: NDArray[np.uint8] = np.asarray(small)

    @classmethod
    def of(cls, ref: ImageRef) -> "Sketch":
        return cls(open_picture(ref, at_least=SIDE))

    @cached_property
    def keypoints(self) -> Keypoints:
        # The low contrast threshold finds something to hold on to in fog, smoke and night skies.
        sift = cv2.SIFT.create(nfeatures=_KEYPOINTS, contrastThreshold=0.01)
        found, descriptors = sift.detectAndCompute(self.grey, None)
        histograms = np.asarray(descriptors if found else [], dtype=np.float32).reshape(-1, 128)
        return Keypoints(
            np.array([keypoint.pt for keypoint in found], dtype=np.float32).reshape(-1, 2),
            np.sqrt(histograms / np.maximum(histograms.sum(axis=1, keepdims=True), 1)),
            np.array([keypoint.size * keypoint.response for keypoint in found], dtype=np.float32),
        )
