"""Files that are derived once from an encoder, and kept in the cache."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from verimodal.core.storage import CacheError, use_item
from verimodal.features.sources import Source
from verimodal.features.specs import FEATURE_VERSION

_PREFIX = "prepared."


@contextmanager
def prepared(source: Source, part: str, write: Callable[[Path], None]) -> Iterator[Path]:
    """Give a path for which `write` has made the files `path.with_suffix(...)`.

    Their checksums are written last and checked on every use, so files that are unfinished or
    damaged are made again. Open them inside the block, where no other process can replace them.
    """
    key = hashlib.sha256(f"{source.revision} {part} {FEATURE_VERSION}".encode()).hexdigest()[:32]
    folder = use_item("encoders", key, f"{source.name} ({part})")
    path, record = folder / f"{_PREFIX}file", folder / "checksums.json"
    try:
        with FileLock(folder / "lock"):
            if not _is_whole(folder, record):
                for file in folder.glob(f"{_PREFIX}*"):
                    file.unlink()
                write(path)
                record.write_text(json.dumps(_checksums(folder)))
            yield path
    except OSError as error:
        raise CacheError(error.strerror) from None


def _is_whole(folder: Path, record: Path) -> bool:
    with suppress(FileNotFoundError, ValueError):
        return bool(json.loads(record.read_bytes()) == _checksums(folder))
    return False


def _checksums(folder: Path) -> dict[str, int]:
    checksums = {}
    for path in folder.glob(f"{_PREFIX}*"):
        checksum = 0
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
        checksums[path.name] = checksum
    return checksums
