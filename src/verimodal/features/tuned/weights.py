"""An encoder's tensors, read one at a time from its memory-mapped file, without torch."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from verimodal.features.sources import WEIGHTS, Source

Floats = NDArray[np.float32]


class Weights:
    def __init__(self, source: Source) -> None:
        self._source = source
        try:
            self._file = safe_open(source.folder / WEIGHTS, "numpy")
        except (OSError, SafetensorError) as error:
            raise source.damaged(WEIGHTS, error) from None
        names = self._file.keys()
        self._names = {_plain_name(name): name for name in names}

    def __contains__(self, name: str) -> bool:
        """Whether the tensor is there, in a type that NumPy has."""
        return name in self._names and self._slice(name).get_dtype() in ("F16", "F32")

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._slice(name)[:], np.float32)

    def rows(self, name: str, ids: NDArray[np.int64]) -> Floats:
        """Look rows up without reading the table: SigLIP 2's is 786 MB."""
        table = self._slice(name)
        distinct, places = np.unique(ids, return_inverse=True)
        if distinct[-1] >= table.get_shape()[0]:
            raise self._source.damaged(WEIGHTS, "its tokenizer has more tokens than it has")
        found = np.concatenate([table[row : row + 1] for row in distinct.tolist()])
        return np.asarray(found[places.reshape(ids.shape)], np.float32)

    def _slice(self, name: str) -> Any:
        if name not in self._names:
            raise self._source.damaged(WEIGHTS, f"it has no '{name}'")
        return self._file.get_slice(self._names[name])


def _plain_name(name: str) -> str:
    """A checkpoint with a head prefixes its encoder, and BERT's own keeps TensorFlow's names."""
    name = re.sub(r"^(bert|dinov2|resnet|swin)\.", "", name)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
