"""What a detector keeps of its training posts: enough to know them again, and not to show them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verimodal.core.errors import InputError
from verimodal.features.specs import PictureFeature

FORMAT_VERSION = 1

_STORED = ("files", "labels", "owners", "vectors", "landmarks", "texts", "events")


@dataclass(frozen=True)
class Overlap:
    """For each post, whether it shares a picture, a text or an event with the training posts."""

    picture: NDArray[np.bool_]
    text: NDArray[np.bool_]
    event: NDArray[np.bool_]
    picture_fake_share: NDArray[np.float64]
    """The share of fakes among the training posts with the same picture; NaN without any."""

    @property
    def any(self) -> NDArray[np.bool_]:
        return self.picture | self.text | self.event

    def subset(self, rows: Sequence[int] | NDArray[np.integer]) -> "Overlap":
        chosen = np.asarray(rows, dtype=np.int64)
        return Overlap(**{name: values[chosen] for name, values in vars(self).items()})


@dataclass(frozen=True)
class Fingerprints:
    encoder: PictureFeature | None
    """What made `vectors`, with its revision. None when no post had a picture."""
    files: NDArray[np.int64]
    """Short hashes of the picture files."""
    labels: NDArray[np.int32]
    """For each file, how many fake and how many real posts carry it."""
    owners: NDArray[np.int32]
    """For each view of a picture, its file's row."""
    vectors: NDArray[np.int8]
    """For each view, an embedding to shortlist by."""
    landmarks: NDArray[np.uint8]
    """For each view, the bytes of a `landmarks.LANDMARKS` record to verify by."""
    texts: NDArray[np.uint8]
    """A MinHash signature for each distinct text."""
    events: NDArray[np.int64]
    """Short hashes of the events' names."""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Plain numeric arrays, as safetensors takes them."""
        encoder = self.encoder.model_dump_json() if self.encoder else ""
        return {
            "version": np.array([FORMAT_VERSION], dtype=np.int64),
            "encoder": np.array(list(encoder.encode()), dtype=np.uint8),
            **{name: getattr(self, name) for name in _STORED},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Fingerprints":
        try:
            version = arrays["version"].item()
            if version == FORMAT_VERSION:
                stored = arrays["encoder"].tobytes()
                encoder = PictureFeature.model_validate_json(stored) if stored else None
                return cls(encoder, **{name: arrays[name] for name in _STORED})
        except (KeyError, ValueError):
            raise InputError(
                "The detector's fingerprints are damaged. Copy the detector again, or retrain it."
            ) from None
        raise InputError(
            f"The detector's fingerprints have format {version}, and this version of verimodal "
            f"reads format {FORMAT_VERSION}. Upgrade verimodal."
        )


def short_hashes(names: Iterable[str]) -> NDArray[np.int64]:
    joined = b"".join(hashlib.sha256(name.encode()).digest()[:8] for name in names)
    return np.frombuffer(joined, dtype="<i8").astype(np.int64)
