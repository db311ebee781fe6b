"""What the readers of public data sets share."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Post
from verimodal.core.progress import log
from verimodal.data.options import ReadOptions
from verimodal.data.readers.cells import CellError, as_optional
from verimodal.data.readers.folders import pictures_under
from verimodal.data.readers.formats.base import Row, Source
from verimodal.data.readers.formats.opening import open_table
from verimodal.data.readers.picture_cells import is_url


@dataclass(frozen=True, slots=True)
class DataSet:
    name: str
    is_in: Callable[[Path], bool]
    read: Callable[[Path, ReadOptions], Iterator[Post]]
    editions: tuple[str, ...] = ()


class PictureIndex:
    """A data set's pictures by name without suffix. Every set lacks some that its posts name."""

    def __init__(self, data_set: str, folders: Iterable[Path]) -> None:
        self._data_set = data_set
        self.paths = {path.stem: path for folder in folders for path in pictures_under(folder)}
        self._posts = self._lacking = self._bare = 0
        self._could_fetch = False

    def look_up(self, names: Iterable[str]) -> tuple[tuple[ImageRef, ...], tuple[str, ...]]:
        """One post's pictures, and a warning about those that are absent."""
        names = list(dict.fromkeys(names))
        found = tuple(ImageRef.from_path(self.paths[name]) for name in names if name in self.paths)
        absent = [name for name in names if name not in self.paths]
        self._posts += 1
        if not absent:
            return found, ()
        self._lacking += 1
        self._bare += not found
        return found, (f"No picture file for {', '.join(absent)}: absent, or a video.",)

    def look_up_or_fetch(
        self, urls: Mapping[str, object], options: ReadOptions
    ) -> tuple[tuple[ImageRef, ...], tuple[str, ...], tuple[str, ...]]:
        """`look_up` by name, and the URLs of the absent pictures that are to be downloaded."""
        remote = {
            name: url
            for name, cell in urls.items()
            if name not in self.paths and (url := as_optional(cell)) and is_url(url)
        }
        fetched = remote if options.download_images else {}
        self._could_fetch |= bool(remote) and not fetched
        return *self.look_up(name for name in urls if name not in fetched), tuple(fetched.values())

    def report(self) -> None:
        if self._lacking:
            log.warning(
                "%s: %s of %s posts name a picture that is not in the folder, or a video. "
                "%s of them have no other picture, and only their text can be used.%s",
                *(self._data_set, f"{self._lacking:,}", f"{self._posts:,}", f"{self._bare:,}"),
                " --download-images fetches those with a URL." * self._could_fetch,
            )


def tables_headed(folder: Path, columns: tuple[str, ...]) -> list[Path]:
    """The folder's CSV files whose first line has these columns."""

    def header(path: Path) -> set[str]:
        with Source(str(path), path).open() as file:
            return set(re.findall(r"\w+", file.readline(4096).decode("ascii", "replace").lower()))

    files = sorted(path for path in folder.glob("*.csv") if path.is_file())
    return [path for path in files if header(path).issuperset(columns)]


def table_rows(
    path: Path, options: ReadOptions, columns: tuple[str, ...], optional: tuple[str, ...] = ()
) -> Iterator[Row]:
    table = open_table(Source(str(path), path), options, columns)
    if absent := set(columns) - set(map(str.lower, table.columns)):
        raise InputError(f"{path} lacks the column '{min(absent)}'. Download the file again.")
    if table.notice:
        log.warning(table.notice)
    return table.rows((*columns, *optional))


@contextmanager
def at_row(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        raise InputError(f"{path}, row {number}: {error}.") from None
