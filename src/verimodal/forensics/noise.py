"""Noise inconsistency: a pasted or retouched part often has another grain than the rest."""

import cv2
import numpy as np
from numpy.typing import NDArray

from verimodal.forensics.exhibit import BLOCK, Exhibit
from verimodal.forensics.finding import Finding

NAME = "noise"
# Grain finer than this, in levels of 255, is lost to rounding.
_FINEST = 0.3


def noise_levels(exhibit: Exhibit) -> NDArray[np.float32]:
    """Each block's noise, as a standard deviation in levels of 255."""
    pixels = np.asarray(exhibit.blocks, np.float32)
    rows, columns = pixels.shape[0] // BLOCK, pixels.shape[1] // BLOCK
    blocks = pixels.reshape(rows, BLOCK, columns, BLOCK).swapaxes(1, 2)
    # Immerkaer's filter cancels shading and straight edges, and multiplies noise by 6.
    residual = np.diff(np.diff(blocks, 2, axis=2), 2, axis=3) / 6
    levels = np.median(np.abs(residual).reshape(rows, columns, -1), axis=2) / 0.6745
    return exhibit.upright(np.asarray(cv2.medianBlur(levels.astype(np.float32), 3), np.float32))


def octaves_from_typical(levels: NDArray[np.float32]) -> NDArray[np.float32]:
    octaves = np.log2(levels + _FINEST)
    return np.asarray(octaves - np.median(octaves), np.float32)


def examine(exhibit: Exhibit) -> Finding:
    levels = noise_levels(exhibit)
    return exhibit.finding(
        NAME,
        "Bright parts are grainier than the rest of the picture and dark parts smoother, as a "
        "pasted or retouched part can be. Texture, focus and shadow do the same, so compare only "
        "surfaces of one kind.",
        facts={"typical_noise": round(float(np.median(levels)), 2)},
        overlay=exhibit.heat_map(0.5 + octaves_from_typical(levels) / 5),
    )
