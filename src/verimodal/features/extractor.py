"""The one way to get features: from posts through the cache, or from texts and pictures."""

import copy
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verimodal.core import storage
from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import describe_seconds, log, progress
from verimodal.features import scripts
from verimodal.features.architectures import Architecture
from verimodal.features.cache import DiskStore, MemoryStore, Store, Stored
from verimodal.features.cleaning import clean
from verimodal.features.devices import resolve_device, usable_cores
from verimodal.features.encoded import EncodedPosts
from verimodal.features.encoders import (
    AnyPictureEncoder,
    PictureEncoder,
    PlainPictureEncoder,
    TextEncoder,
)
from verimodal.features.extraction import Extraction, Target, run_together
from verimodal.features.networks import Network
from verimodal.features.sources import Source, locate
from verimodal.features.specs import (
    Device,
    EncodedFeature,
    Feature,
    PictureFeature,
    PlainPicture,
    PlainText,
    Precision,
    TextFeature,
)

if TYPE_CHECKING:
    from verimodal.features.cluster import Cluster

_F = TypeVar("_F", bound=Feature)
_MULTIPLY_ADDS_PER_CORE_SECOND = 5e10
_MULTIPLY_ADDS_PER_GPU_SECOND = 2e12
_SECONDS_WORTH_AN_ESTIMATE = 10


class Extractor:
    """Safe to share between threads. With `cache=False`, nothing about posts reaches the disk."""

    def __init__(
        self, device: Device = "auto", precision: Precision = "auto", cache: bool = True
    ) -> None:
        if precision not in get_args(Precision):
            choices = ", ".join(get_args(Precision))
            raise InputError(f"Unknown precision '{precision}'. Choose from: {choices}.")
        self._device, self.precision, self.cache = device, precision, cache
        self.cluster: Cluster | None = None
        """Where announced work is done, if not on this machine."""
        self._lock = threading.RLock()
        self._sources: dict[tuple[str, str | None], Source] = {}
        self._networks: dict[tuple[str, str, str], Network] = {}
        self._stores: dict[str, DiskStore] = {}

    @cached_property
    def device(self) -> Device:
        return resolve_device(self._device)

    def without_cache(self) -> "Extractor":
        """An extractor that shares this one's loaded encoders and stores nothing."""
        twin = copy.copy(self)
        twin.cache = False
        return twin

    def pin(self, feature: _F) -> _F:
        """The feature with its encoder named exactly, as a detector records it."""
        if not isinstance(feature, EncodedFeature):
            return feature
        source = self._source(feature)
        exact = {"encoder": source.name, "revision": source.revision}
        return feature.model_copy(update=exact)  # type: ignore[return-value]

    def width(self, feature: EncodedFeature) -> int:
        return self._network(feature).architecture.width

    def script_warning(self, feature: TextFeature, texts: Sequence[str]) -> str | None:
        """Say so when the texts are written in a script that the encoder was not made for."""
        known = self._network(feature).known_scripts
        return scripts.mismatch(feature.encoder, known, texts) if known else None

    def encode(
        self, posts: Sequence[Post], features: Mapping[str, Feature], *, announce: bool = True
    ) -> EncodedPosts:
        """Encode each distinct text and picture that the cache lacks.

        `announce=False` leaves out notices and the bar, for a caller that works in chunks.
        Pictures are opened only when a picture feature is asked for.
        """
        texts, pictures = {}, {}
        for name, feature in features.items():
            if isinstance(feature, TextFeature):
                text_encoder = TextEncoder(feature, self._network(feature))
                texts[name] = Target(text_encoder, self._store(text_encoder))
            elif not isinstance(feature, PlainText):
                picture_encoder = self._picture_encoder(feature)
                pictures[name] = Target(picture_encoder, self._store(picture_encoder))
        extraction = Extraction(posts, texts, pictures, PlainText() in features.values())
        work, size = extraction.cost()
        if self.cache and size:
            storage.require_space(size)
        if not announce or len(posts) <= 1:
            return extraction.run(lambda count: None)
        targets: list[Target[Any]] = [*texts.values(), *pictures.values()]
        self._announce(targets, work, size)
        with progress("Encoding", sum(len(target.missing) for target in targets)) as advance:
            if self.cluster:
                extraction.run_elsewhere(partial(self._encode_on, self.cluster), advance)
            return extraction.run(advance)

    def embed_texts(self, feature: TextFeature, texts: Sequence[str]) -> list[NDArray[np.float32]]:
        """The values that `encode` gives, without the cache. An empty text is encoded too."""
        encoder = TextEncoder(feature, self._network(feature))
        cleaned = [clean(text, feature.cleaning) for text in texts]
        distinct = list(dict.fromkeys(cleaned))
        arrays: dict[str, Stored] = {}
        run = partial(encoder.run, alone=len(distinct) == 1)
        for done in run_together(partial(run, batch) for batch in encoder.batches(distinct)):
            arrays |= {distinct[index]: array for index, array in done.items()}
        return [arrays[text].astype(np.float32) for text in cleaned]

    def embed_images(
        self, feature: PictureFeature | PlainPicture, images: Sequence[Image.Image]
    ) -> list[NDArray[np.float32]]:
        """The values that `encode` gives to pictures from `pixels.open_for_encoding`."""
        encoder = self._picture_encoder(feature)
        size = encoder.batch_size

        def embed(start: int) -> tuple[int, list[Stored]]:
            prepared = [encoder.prepare(image) for image in images[start : start + size]]
            return start, encoder.run(prepared, alone=len(images) == 1)

        for image in images:
            image.load()  # a lazily opened picture cannot be read from two threads
        done = dict(run_together(partial(embed, start) for start in range(0, len(images), size)))
        return [array.astype(np.float32) for start in sorted(done) for array in done[start]]

    def _encode_on(
        self, cluster: "Cluster", feature: Feature, posts: Iterable[Post]
    ) -> Iterator[dict[str, Stored]]:
        # The same device and precision, since the arrays are stored under this extractor's keys.
        start = partial(_start_worker, self.pin(feature), self.device, self.precision)
        return cluster.map(start, posts)

    def _announce(self, targets: list[Target[Any]], work: float, size: int) -> None:
        for target in targets:
            missing = len(target.missing)
            counts = f"{missing:,} to encode, {target.wanted - missing:,} cached"
            log.info("Distinct %s: %s.", target.encoder.description, counts)
        on_cpu = usable_cores() * _MULTIPLY_ADDS_PER_CORE_SECOND
        seconds = work / (on_cpu if self.device == "cpu" else _MULTIPLY_ADDS_PER_GPU_SECOND)
        if seconds >= _SECONDS_WORTH_AN_ESTIMATE:
            log.info(
                "Encoding will take about %s and %s of %s.",
                describe_seconds(seconds),
                storage.describe_bytes(size),
                f"disk in {storage.cache_folder()}" if self.cache else "memory",
            )

    def _picture_encoder(self, feature: PictureFeature | PlainPicture) -> AnyPictureEncoder:
        if isinstance(feature, PlainPicture):
            return PlainPictureEncoder(feature)
        return PictureEncoder(feature, self._network(feature))

    def _source(self, feature: EncodedFeature) -> Source:
        with self._lock:
            asked = (feature.encoder, feature.revision)
            if asked not in self._sources:
                source = locate(*asked)
                self._sources[asked] = self._sources[source.name, source.revision] = source
            return self._sources[asked]

    def _network(self, feature: EncodedFeature) -> Network:
        with self._lock:
            device = self.device
            architecture = Architecture.of(self._source(feature), feature)
            key = (architecture.source.name, architecture.source.revision, architecture.part)
            if key not in self._networks:
                self._networks[key] = Network(architecture, device, self.precision)
            return self._networks[key]

    def _store(self, encoder: TextEncoder | AnyPictureEncoder) -> Store:
        if not self.cache:
            return MemoryStore()
        with self._lock:
            if encoder.key not in self._stores:
                self._stores[encoder.key] = DiskStore(encoder.key, encoder.description)
            return self._stores[encoder.key]


def _start_worker(
    feature: Feature, device: Device, precision: Precision
) -> Callable[[list[Post]], dict[str, Stored]]:
    extractor = Extractor(device, precision, cache=False)

    def encode(posts: list[Post]) -> dict[str, Stored]:
        encoded = extractor.encode(posts, {"": feature}, announce=False)
        return {
            post.id: array.astype(np.float16)
            for row, post in enumerate(posts)
            for array in ([encoded.text("", row)] if post.text else encoded.pictures("", row))
            if array is not None
        }

    return encode
