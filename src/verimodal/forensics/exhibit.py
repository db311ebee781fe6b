"""The picture under examination, in the forms that the signals need, each made once."""

import math
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from pydantic import JsonValue

from verimodal.core.post import ImageRef
from verimodal.core.result import Signal
from verimodal.data.images import describe_picture, open_picture, open_raw
from verimodal.forensics.finding import Finding, NotApplicable
from verimodal.forensics.screenshot import read_layout

BLOCK = 8
"""The side of a JPEG block."""
OVERLAY_SIDE = 1280
MOST_PIXELS = 52_000_000
_SMALLEST_SIDE = 64
_SAMPLED_BLOCKS = 16_000


class Exhibit:
    def __init__(self, ref: ImageRef, index: int) -> None:
        self.ref = replace(ref, crop=None)
        self.index = index
        self.info = describe_picture(self.ref)
        self._too_large = self.info.width * self.info.height > MOST_PIXELS
        self._image = open_picture(self.ref, at_least=OVERLAY_SIDE if self._too_large else None)
        self.layout = read_layout(self._image)
        """None unless it is a screenshot."""

    def finding(
        self,
        name: str,
        detail: str,
        *,
        flagged: bool | None = None,
        facts: dict[str, JsonValue] | None = None,
        overlay: Image.Image | None = None,
    ) -> Finding:
        signal = Signal(
            name=name, picture=self.index, flagged=flagged, detail=detail, facts=facts or {}
        )
        return Finding(signal, overlay)

    @property
    def image(self) -> Image.Image:
        """Upright; reduced if the picture is too large to be held whole."""
        if min(self._image.size) < _SMALLEST_SIDE:
            raise NotApplicable(f"the picture is under {_SMALLEST_SIDE} pixels wide or high")
        return self._image

    @property
    def original(self) -> Image.Image:
        """Upright at its own size, for the traces that resizing would wipe out."""
        if self._too_large:
            raise NotApplicable(f"the picture is over {MOST_PIXELS // 10**6} megapixels")
        return self.image

    @cached_property
    def preview(self) -> Image.Image:
        return shrink(self.image, OVERLAY_SIDE)

    @cached_property
    def blocks(self) -> Image.Image:
        """An even sample of the 8x8 brightness blocks, set side by side as they lie in the file.

        JPEG codes each block alone, so the sample keeps every trace of compression and noise.
        """
        grey = self.original
        if self.info.jpeg_tables:
            grey = open_raw(self.ref)
            grey.draft("L", None)
        pixels = np.asarray(grey.convert("L"))
        counts = [side // BLOCK for side in pixels.shape]
        step = max(1.0, math.sqrt(counts[0] * counts[1] / _SAMPLED_BLOCKS), max(counts) / 2000)
        rows, columns = (
            (np.arange(0, count - 0.5, step).astype(int)[:, None] * BLOCK + range(BLOCK)).ravel()
            for count in counts
        )
        return Image.fromarray(pixels[rows][:, columns])

    def upright(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """Turn a map of `blocks` as the picture itself is turned."""
        if not self.info.jpeg_tables:
            return values
        tag, turned = ExifTags.Base.Orientation, Image.fromarray(values)
        turned.getexif()[tag] = open_raw(self.ref).getexif().get(tag, 1)
        return np.asarray(ImageOps.exif_transpose(turned))

    def heat_map(self, values: NDArray[np.floating]) -> Image.Image:
        """Colour an upright map: 0 is dark and 1 is bright."""
        levels = cv2.resize((values.clip(0, 1) * 255).astype(np.uint8), self.preview.size)
        return Image.fromarray(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1])


def shrink(image: Image.Image, side: int) -> Image.Image:
    scale = min(1, side / max(image.size))
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.HAMMING, reducing_gap=1.5)


def block_means(values: NDArray[np.float32]) -> NDArray[np.float32]:
    size = (values.shape[1] // BLOCK, values.shape[0] // BLOCK)
    return np.asarray(cv2.resize(values, size, interpolation=cv2.INTER_AREA), np.float32)
