"""How a linear layer's weights become 8-bit integers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from verimodal.features.tuned.weights import Floats


@dataclass(frozen=True)
class InputStatistics:
    """Of each input channel of a layer."""

    mean: Floats
    loudness: Floats

    @classmethod
    def of(cls, tokens: Floats) -> "InputStatistics":
        mean = tokens.mean(axis=0)
        centred = tokens - mean
        # Each token gets its own scale later, so a few huge ones must not decide this.
        centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12
        return cls(mean, centred.std(axis=0))


@dataclass(frozen=True)
class QuantisedLayer:
    """Computes `((x - centre) * evening) @ (weights * scales) + bias`."""

    centre: Floats
    evening: Floats
    weights: NDArray[np.int8]
    scales: Floats
    bias: Floats


def quantise(
    weights: Floats, bias: Floats, inputs: InputStatistics, *, centred: bool, smoothing: float
) -> QuantisedLayer:
    """Round (inputs, outputs) weights, with a scale for each output.

    As in SmoothQuant, loud input channels are turned down and their weights up, by the power
    `smoothing`, so that they do not use up the range of the others.
    """
    loudness = np.maximum(inputs.loudness, 0.5 * np.median(inputs.loudness) + 1e-9)
    size = np.sqrt(np.square(weights).mean(axis=1))
    size = np.maximum(size, 0.1 * np.median(size) + 1e-9)
    evening = ((size / loudness) ** smoothing).astype(np.float32)
    evened = weights / evening[:, None]
    # An x86 CPU without VNNI adds each two neighbouring products in 16 bits, and saturates.
    # That cannot happen while the two weights add up to 128 at most: 255 * 128 < 2**15.
    pairs = np.abs(evened[:-1:2] + evened[1::2]).max(axis=0)
    scales = np.maximum(np.maximum(np.abs(evened).max(axis=0), pairs), 1e-12) / 127
    integers = np.rint(evened / scales).astype(np.int8)
    centre = inputs.mean if centred else np.zeros_like(inputs.mean)
    # The bias makes the result exact at the mean input.
    rounded = _product((inputs.mean - centre) * evening, integers) * scales
    bias = bias + _product(inputs.mean, weights) - rounded
    return QuantisedLayer(centre, evening, integers, scales, bias.astype(np.float32))


def _product(vector: Floats, matrix: Floats | NDArray[np.int8]) -> NDArray[np.float64]:
    # Not through BLAS, whose rounding depends on the number of threads.
    return np.asarray(np.einsum("i,io->o", vector, matrix, dtype=np.float64))
