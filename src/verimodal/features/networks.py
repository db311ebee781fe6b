"""One loaded network, shared by all the features that are computed with it."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Generic, Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from verimodal.features import scripts, tokens
from verimodal.features.architectures import Architecture
from verimodal.features.devices import has_bfloat16
from verimodal.features.pixels import Preprocessing
from verimodal.features.specs import Precision
from verimodal.features.tuned import plans
from verimodal.features.tuned.vocabulary import Vocabulary

Arithmetic = Literal["float32", "float16", "bfloat16", "int8"]
_T = TypeVar("_T")
_FEW_CHARACTERS = 10_000


class Runtime(Protocol):
    def run(self, batch: NDArray[Any], alone: bool) -> NDArray[np.float32]:
        """Turn (n, tokens) ids or (n, 3, side, side) pixels into (n, positions, width).

        `alone` says that no other batch is waiting for a core.
        A network that pools gives one position.
        """


class _Once(Generic[_T]):
    """A value made by the first thread that needs it, while the others wait."""

    def __init__(self, make: Callable[[], _T]) -> None:
        self._make, self._lock = make, threading.Lock()
        self._made: list[_T] = []

    @property
    def done(self) -> bool:
        return bool(self._made)

    def __call__(self) -> _T:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]


class Network:
    """Loads each of its parts on first use, so that a cached feature costs no loading."""

    def __init__(self, architecture: Architecture, device: str, precision: Precision) -> None:
        self.architecture, self.device = architecture, device
        self._tuned = precision == "auto" and device == "cpu" and plans.covers(architecture)
        self.arithmetic: Arithmetic = "float32"
        if self._tuned and plans.plan_for(architecture).quantised:
            self.arithmetic = "int8"
        elif precision == "auto" and device == "cuda":
            self.arithmetic = "float16"
        elif precision == "auto" and architecture.model_type == "idefics3" and has_bfloat16(device):
            self.arithmetic = "bfloat16"
        self.runtime = _Once(self._load_runtime)
        self._tokenizer = _Once(lambda: tokens.load_tokenizer(architecture.source))
        self._vocabulary = _Once(lambda: Vocabulary(architecture.source))

    @cached_property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing.of(self.architecture.source)

    @cached_property
    def known_scripts(self) -> set[str] | None:
        """None when the encoder is multilingual."""
        if self.architecture.config["vocab_size"] >= scripts.MULTILINGUAL_VOCABULARY:
            return None
        return scripts.vocabulary_scripts(self._tokenizer().get_vocab(with_added_tokens=False))

    @property
    def tokens_per_batch(self) -> int:
        if self.device != "cpu":
            return 16_384
        return 256 if self._tuned else 1_024

    @property
    def pictures_per_batch(self) -> int:
        if self.device != "cpu":
            return 64
        if self.architecture.model_type in ("idefics3", "vgg"):
            return 16  # most of their time would go to reading weights
        return 1 if self._tuned else 4

    def tokenize(self, texts: Sequence[str], length: int) -> list[tokens.Ids]:
        tokenizer = None
        if self.architecture.model_type == "siglip":
            texts = [text.lower() for text in texts]
            if self._tuned and not self._tokenizer.done and sum(map(len, texts)) <= _FEW_CHARACTERS:
                tokenizer = self._vocabulary().tokenizer_for(texts)
        return tokens.to_ids(self.architecture, tokenizer or self._tokenizer(), texts, length)

    def _load_runtime(self) -> Runtime:
        if self._tuned:
            from verimodal.features.tuned.runtime import OnnxRuntime

            return OnnxRuntime(self.architecture)

        from verimodal.features.torch_runtime import TorchRuntime

        return TorchRuntime(self.architecture, self.device, self.arithmetic)
