"""Small results that are slow to compute from a picture, kept in the feature cache."""

import hashlib
import inspect
from collections.abc import Callable
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike

from verimodal.features.cache import DiskStore, Stored
from verimodal.features.extractor import Extractor


class Memo:
    """The code of `modules` is part of the key, so that a change to it leaves nothing stale."""

    def __init__(self, extractor: Extractor, description: str, *modules: ModuleType) -> None:
        self._store = None
        if extractor.cache:
            code = description + "".join(map(inspect.getsource, modules))
            self._store = DiskStore(hashlib.sha256(code.encode()).hexdigest()[:32], description)

    def get(self, key: str, compute: Callable[..., ArrayLike], *arguments: object) -> Stored:
        """The result in half precision, whether it was stored or not."""
        result = self._store.get(key) if self._store else None
        if result is None:
            result = np.asarray(compute(*arguments), dtype=np.float16)
            if self._store:
                self._store.put({key: result})
        return result
