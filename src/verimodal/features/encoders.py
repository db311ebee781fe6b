"""An encoder: the network behind a feature, and the steps before and after it."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verimodal.core.errors import EncoderError, InputError
from verimodal.features import plain
from verimodal.features.architectures import CAPTION_TOKENS
from verimodal.features.cache import Stored
from verimodal.features.networks import Network
from verimodal.features.specs import FEATURE_VERSION, PictureFeature, PlainPicture, TextFeature
from verimodal.features.tokens import Ids, readable_start

_F = TypeVar("_F", TextFeature, PictureFeature)
_TEXTS_SORTED_TOGETHER = 8_192
_USUAL_BYTES_AT_A_CUT = 400_000


def _key(parts: dict[str, Any]) -> str:
    described = json.dumps({**parts, "version": FEATURE_VERSION}, sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()[:32]


class Encoder(Generic[_F]):
    def __init__(self, feature: _F, network: Network) -> None:
        self.feature: _F = feature
        self.network = network
        self.architecture = network.architecture

    @property
    def key(self) -> str:
        """Stands for all that shapes the feature. The revision covers the encoder's own files."""
        return _key(
            {
                **self.feature.model_dump(exclude={"encoder"}, exclude_none=True),
                "revision": self.architecture.source.revision,
                "arithmetic": self.network.arithmetic,
            }
        )

    @property
    def description(self) -> str:
        settings = self.feature.model_dump(
            exclude={"encoder", "revision", "kind"}, exclude_none=True
        )
        shown: list[str] = [f"{name} {value}" for name, value in settings.items()]
        details = ", ".join([self.feature.kind, *shown, self.network.arithmetic])
        subject = "texts" if self.architecture.reads_text else "pictures"
        return f"{subject} by {self.architecture.source.name} ({details})"

    def _finish(self, output: NDArray[np.float32]) -> Stored:
        """Pool one item's (positions, width), and round it as the cache does, cached or not."""
        kind = None if self.feature.cut else self.feature.kind
        if kind in ("sentence", "summary", "ela", "instance"):
            output = output.mean(axis=0)
        if kind in ("sentence", "instance", "aligned"):
            output = output / np.maximum(np.linalg.norm(output, axis=-1, keepdims=True), 1e-12)
        if not np.abs(output).max() < np.finfo(np.float16).max:
            raise EncoderError(
                f"The encoder '{self.architecture.source.name}' gave numbers that are out of "
                "range. Check its weights, or use the precision float32."
            )
        return output.astype(np.float16)


class TextEncoder(Encoder[TextFeature]):
    def __init__(self, feature: TextFeature, network: Network) -> None:
        super().__init__(feature, network)
        longest = self.architecture.longest_input
        if feature.kind != "aligned" and feature.length > longest:
            raise InputError(
                f"The encoder '{feature.encoder}' reads at most {longest} tokens, not "
                f"{feature.length}. Choose a shorter text length."
            )

    def batches(self, texts: Sequence[str]) -> Iterator[dict[int, Ids]]:
        """Cleaned texts' ids by position. A batch's rows are equally long, so none is padded."""
        length = self.feature.length
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(order), _TEXTS_SORTED_TOGETHER):
            indexes = order[start : start + _TEXTS_SORTED_TOGETHER]
            rows = self.network.tokenize(
                [readable_start(texts[i], length) for i in indexes], length
            )
            filling: defaultdict[int, dict[int, Ids]] = defaultdict(dict)
            for index, ids in zip(indexes, rows, strict=True):
                batch = filling[ids.shape[1]]
                batch[index] = ids
                if len(batch) * ids.size >= self.network.tokens_per_batch:
                    yield filling.pop(ids.shape[1])
            yield from filling.values()

    def run(self, batch: dict[int, Ids], alone: bool) -> dict[int, Stored]:
        output = self.network.runtime().run(np.concatenate(list(batch.values())), alone)
        parts = np.split(output, np.cumsum([len(ids) for ids in batch.values()])[:-1])
        return {
            index: self._finish(part.reshape(-1, part.shape[-1]))
            for index, part in zip(batch, parts, strict=True)
        }

    def cost(self, text: str) -> tuple[float, int]:
        """Roughly the multiply-adds and stored bytes of one text."""
        count = min(self.feature.length, 2 + len(text.encode()) * 2 // 7)
        positions = count if self.feature.kind == "tokens" else 1
        if self.feature.kind == "aligned":
            positions = -(-count // self.architecture.longest_input)
            count = positions * self.architecture.longest_input
        return self.architecture.multiply_adds(count), 2 * positions * self.architecture.width


class PictureEncoder(Encoder[PictureFeature]):
    @property
    def batch_size(self) -> int:
        return self.network.pictures_per_batch

    def prepare(self, picture: Image.Image) -> NDArray[np.float32]:
        if self.feature.kind == "ela":
            from verimodal.forensics.ela import error_levels

            # Before resizing, which would erase the traces of compression.
            picture = error_levels(picture)
        return self.network.preprocessing(picture)

    def run(self, prepared: Sequence[NDArray[np.float32]], alone: bool) -> list[Stored]:
        output = self.network.runtime().run(np.stack(prepared), alone)
        return [self._finish(one[0] if self.feature.kind == "aligned" else one) for one in output]

    def cost(self) -> tuple[float, int]:
        """Roughly the multiply-adds and stored bytes of one picture."""
        regions = (self.network.preprocessing.side // 32) ** 2
        positions = {"regions": regions, "caption": CAPTION_TOKENS}.get(self.feature.kind, 1)
        size = 2 * positions * self.architecture.width
        return self.architecture.multiply_adds(
            0
        ), _USUAL_BYTES_AT_A_CUT if self.feature.cut else size


class PlainPictureEncoder:
    batch_size = 1

    def __init__(self, feature: PlainPicture) -> None:
        self.feature = feature
        self.key, self.description = _key(feature.model_dump()), f"pictures' {feature.kind}"

    def prepare(self, picture: Image.Image) -> NDArray[np.float32]:
        return (plain.pixels if self.feature.kind == "pixels" else plain.frequencies)(picture)

    def run(self, prepared: Sequence[NDArray[np.float32]], alone: bool) -> list[Stored]:
        return [array.astype(np.float16) for array in prepared]

    def cost(self) -> tuple[float, int]:
        return 5e8, 2 * math.prod(plain.SHAPES[self.feature.kind])


AnyPictureEncoder = PictureEncoder | PlainPictureEncoder
