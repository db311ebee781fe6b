"""From a table's picture cell to the pictures that it names."""

import ast
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import ClassVar, Protocol
from unicodedata import normalize
from urllib.parse import unquote

from verimodal.core.post import ImageRef
from verimodal.data.readers.cells import CellError, as_optional

_URL = re.compile(r"(?i)(https?|ftp|s3|gs)://|data:|www\.[^/]+/")
_DRIVE = re.compile(r"[A-Za-z]:/")


def picture_entries(cell: object) -> list[str | bytes]:
    """The paths, URLs or embedded files in a cell."""
    if isinstance(cell, dict) and ("bytes" in cell or "path" in cell):
        # As Hugging Face data sets store a picture.
        cell = cell.get("bytes") or cell.get("path")
    if isinstance(cell, bytes):
        return [cell] if cell else []
    if isinstance(cell, Iterable) and not isinstance(cell, str | dict):
        return [entry for item in cell for entry in picture_entries(item)]
    if hasattr(cell, "getpixel"):
        raise CellError("the cell holds an opened picture. Give its path or its file's bytes")
    text = as_optional(cell) or ""
    if re.fullmatch(r"\[\s*(['\"].*['\"],?\s*)?\]", text, re.DOTALL):
        # A list that has been saved to CSV.
        with suppress(ValueError, SyntaxError):
            return picture_entries(ast.literal_eval(text))
    return [name for part in text.split("|") if (name := as_optional(part.strip().strip('"')))]


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


class Pictures(Protocol):
    """Where the pictures that a table names are looked for."""

    URL_REMEDY: ClassVar[str]

    def find(self, name: str) -> ImageRef | None: ...

    def where(self, name: str) -> str:
        """Completes "the picture was not found ..."."""

    def remedy(self, name: str) -> str:
        """What to do when most are missing, `name` among them."""

    def stand_in(self, name: str) -> ImageRef | None:
        """A missing picture's place in its post, if opening it will give the right message."""


@dataclass(frozen=True, slots=True)
class PicturesOnDisk:
    URL_REMEDY: ClassVar[str] = "It is fetched only with --download-images."

    root: Path

    def find(self, name: str) -> ImageRef | None:
        path = self._path(name)
        candidates = [path]
        if _DRIVE.match(typed := _slashed(name)) or typed.startswith("/"):
            # A table from another computer: its pictures have moved along with it. The bare file
            # name is not tried, as fake/1.jpg and real/1.jpg would be confused.
            parts = PurePosixPath(typed).parts[1:]
            candidates += [self.root.joinpath(*parts[start:]) for start in range(len(parts) - 1)]
            if len(parts) == 1 or parts[-2:-1] == (self.root.absolute().name,):
                candidates.append(self.root / parts[-1])
        # os.path's test gives False for a name that is too long, where pathlib's raises.
        found = next((one for one in candidates if os.path.exists(one)), None)  # noqa: PTH110
        return ImageRef.from_path(found) if found else None

    def where(self, name: str) -> str:
        return f"at {self._path(name)}"

    def remedy(self, name: str) -> str:
        typed = _slashed(name)
        with suppress(OSError):
            for folder in (Path.cwd(), self.root.absolute().parent, *self.root.iterdir()):
                if (folder / typed).is_file():
                    return f"It is in {folder}: give --image-root {folder}"
        return "Give the folder at which the paths start with --image-root"

    def stand_in(self, name: str) -> ImageRef | None:
        return ImageRef.from_path(self._path(name))

    def _path(self, name: str) -> Path:
        typed = _slashed(name)
        return Path.home() / typed[2:] if typed.startswith("~/") else self.root / typed


class UploadedPictures:
    """Names are looked up among the uploads alone: a visitor's table cannot reach the disk."""

    URL_REMEDY: ClassVar[str] = "URLs are never fetched here. Upload the picture itself."

    def __init__(self, pictures: Mapping[str, ImageRef]) -> None:
        self._pictures = {self._key(name): ref for name, ref in pictures.items()}
        self._paths: dict[str, str] = {}

    def find(self, name: str) -> ImageRef | None:
        key = self._key(name)
        if key in self._pictures:
            return self._pictures[key]
        # Browsers send a file's name without its folder.
        base = key.rpartition("/")[2]
        if base in self._pictures and self._paths.setdefault(base, key) != key:
            raise CellError(
                f"{self._paths[base]} and {key} have the same file name, so their uploads cannot "
                "be told apart. Rename one"
            )
        return self._pictures.get(base)

    def where(self, name: str) -> str:
        return "among the uploaded pictures"

    def remedy(self, name: str) -> str:
        return "Upload the pictures together with the table"

    def stand_in(self, name: str) -> ImageRef | None:
        return None

    @staticmethod
    def _key(name: str) -> str:
        return normalize("NFC", _slashed(name)).removeprefix("./")


def _slashed(name: str) -> str:
    if name.lower().startswith("file://"):
        name = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(name[len("file://") :]))
    return name.replace("\\", "/").replace("\0", "")
