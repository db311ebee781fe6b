"""A picture's features that need no pretrained network."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_SIDE = 224
SHAPES = {"pixels": (3, _SIDE, _SIDE), "frequencies": (64, 250)}
_BLOCK = 8
_LARGEST_COEFFICIENT = 1024
_BLOCKS_AT_ONCE = 2**14


def pixels(picture: Image.Image) -> NDArray[np.float32]:
    """From -1 to 1."""
    small = picture.convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    return np.asarray(small, np.float32).transpose(2, 0, 1) / 127.5 - 1


def frequencies(picture: Image.Image) -> NDArray[np.float32]:
    """For each of the 64 block-DCT coefficients, the spectrum of its histogram.

    JPEG's rounding combs these histograms, and a second rounding leaves peaks in their spectra.
    """
    grey = np.asarray(picture.convert("L"))
    grey = np.pad(grey, [(0, -side % _BLOCK) for side in grey.shape], "edge")
    blocks = grey.reshape(-1, _BLOCK, grey.shape[1] // _BLOCK, _BLOCK).swapaxes(1, 2)
    flat = blocks.reshape(-1, _BLOCK**2)
    bins = 2 * _LARGEST_COEFFICIENT
    offsets = _LARGEST_COEFFICIENT + bins * np.arange(_BLOCK**2)
    counts = np.zeros(_BLOCK**2 * bins)
    transform = _dct_matrix()
    for start in range(0, len(flat), _BLOCKS_AT_ONCE):
        centred = flat[start : start + _BLOCKS_AT_ONCE].astype(np.float32) - 128
        places = np.rint(centred @ transform.T).astype(np.int64) + offsets
        counts += np.bincount(places.ravel(), minlength=len(counts))
    spectra = np.abs(np.fft.rfft(counts.reshape(-1, bins) / len(flat)))
    sampled = np.linspace(0, bins // 2, SHAPES["frequencies"][1]).round().astype(int)
    return np.asarray(spectra[:, sampled], np.float32)


def _dct_matrix() -> NDArray[np.float32]:
    places = np.arange(_BLOCK)
    waves = np.cos(np.pi * np.outer(places, places + 0.5) / _BLOCK)
    waves /= np.linalg.norm(waves, axis=1, keepdims=True)
    return np.kron(waves, waves).astype(np.float32)
