"""Small results that are slow to compute from a picture, kept in the feature cache."""

import hashlib
import inspect
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from verimodal.features.cache import DiskStore, MemoryStore, Store, Stored
from verimodal.features.extractor import Extractor


class Memo:
    """The source files of `makers` are part of the key, so a change leaves nothing stale."""

    def __init__(
        self, extractor: Extractor, description: str, *makers: Callable[..., object]
    ) -> None:
        self._store: Store = MemoryStore()
        if extractor.cache:
            modules = (sys.modules[maker.__module__] for maker in makers)
            code = description + "".join(map(inspect.getsource, modules))
            self._store = DiskStore(hashlib.sha256(code.encode()).hexdigest()[:32], description)

    def get(self, key: str, compute: Callable[..., ArrayLike], *arguments: object) -> Stored:
        """The result in half precision, whether it was stored or not."""
        result = self._store.get(key)
        if result is None:
            result = np.asarray(compute(*arguments), dtype=np.float16)
            self._store.put({key: result})
        return result
