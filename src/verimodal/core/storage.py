"""The cache folder: where it is, what it holds, and how it is made smaller."""

import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from platformdirs import user_cache_path

from verimodal.core.errors import VerimodalError

Section = Literal["features", "encoders", "downloads"]
_SECTIONS: tuple[Section, ...] = get_args(Section)
_ABOUT = "about.txt"
"""Marks a folder as ours, describes it, and has the time of its last use."""


class CacheError(VerimodalError):
    """A cache folder that cannot be written."""

    def __init__(self, cause: object) -> None:
        super().__init__(
            f"Cannot write to the cache in {cache_folder()}: {cause}. Make room with "
            "'verimodal cache prune', or set VERIMODAL_CACHE to a writable folder on another disk."
        )


@dataclass(frozen=True)
class CacheItem:
    """All that is stored of one feature, one encoder prepared for the CPU, or the downloads."""

    section: Section
    description: str
    size: int
    last_used: float
    folder: Path


def cache_folder() -> Path:
    return Path(os.environ.get("VERIMODAL_CACHE") or user_cache_path("verimodal")).expanduser()


def use_item(section: Section, key: str, description: str) -> Path:
    """Give an item's folder, and note that it is in use now."""
    folder = cache_folder() / section / key
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _ABOUT).write_text(description, "utf-8", "replace")
    except OSError as error:
        raise CacheError(error.strerror) from None
    return folder


def require_space(needed: int) -> None:
    cache_folder().mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(cache_folder()).free
    if needed > free:
        raise CacheError(
            f"this needs about {describe_bytes(needed)} and the disk has {describe_bytes(free)}"
        )


def list_items() -> list[CacheItem]:
    """What the cache holds, the most recently used first."""
    items = [
        CacheItem(
            section,
            about.read_text("utf-8", "replace"),
            sum(map(_size, about.parent.iterdir())),
            about.stat().st_mtime,
            about.parent,
        )
        for section in _SECTIONS
        for about in (cache_folder() / section).glob(f"{'[0-9a-f]' * 32}/{_ABOUT}")
    ]
    return sorted(items, key=lambda item: -item.last_used)


def prune(days: float, max_bytes: float | None = None) -> list[CacheItem]:
    """Remove what was not used for `days`, then the least recently used down to `max_bytes`."""
    items, removed = list_items(), []
    total = sum(item.size for item in items)
    for item in reversed(items):
        stale = days == 0 or time.time() - item.last_used > days * 86_400
        if stale or (max_bytes is not None and total > max_bytes):
            try:
                shutil.rmtree(item.folder)
            except OSError as error:
                raise CacheError(error.strerror) from None
            total -= item.size
            removed.append(item)
    return removed


def _size(file: Path) -> int:
    with suppress(FileNotFoundError):  # a running job's temporary file
        return file.stat().st_size
    return 0


def describe_bytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.{int(size < 1e7)}f} MB"
