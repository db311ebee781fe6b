"""Posts from a table.

A table is gone through twice. The first pass keeps nothing, and finds every fault that would
stop the job before the job has begun; the second gives the posts.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Label, Post
from verimodal.core.progress import log
from verimodal.data.options import Needs, ReadOptions
from verimodal.data.readers.cells import CellError, as_optional, as_part, as_text, is_rounded_id
from verimodal.data.readers.columns import assign_columns, wanted_keys
from verimodal.data.readers.dates import DateReader
from verimodal.data.readers.formats.base import Row, Source, Table
from verimodal.data.readers.formats.frames import open_frame
from verimodal.data.readers.formats.opening import open_table
from verimodal.data.readers.labels import LabelReader
from verimodal.data.readers.picture_cells import (
    Pictures,
    PicturesOnDisk,
    UploadedPictures,
    is_url,
    picture_entries,
)
from verimodal.data.readers.screening import screened

Value = TypeVar("Value")
# In a table of a few rows, two missing pictures say nothing about a common cause.
_FEWEST_MISSING_TO_STOP = 5


def read_table(path: Path, options: ReadOptions, needs: Needs) -> Iterator[Post]:
    table = open_table(Source(str(path), path), options, wanted_keys(options.columns).values())
    pictures = PicturesOnDisk(options.image_root or path.parent)
    return _TableReader(table, pictures, options, needs).posts()


def read_frame(frame: object, options: ReadOptions, needs: Needs) -> Iterator[Post]:
    pictures = PicturesOnDisk(options.image_root or Path())
    return _TableReader(open_frame(frame), pictures, options, needs).posts()


def stream_uploaded(
    name: str, content: bytes, options: ReadOptions, pictures: Mapping[str, ImageRef]
) -> Iterator[Post]:
    """Posts to score from an uploaded table. Its pictures are among `pictures`, never on disk."""
    needs = Needs(labels="ignored", dates=False)
    table = open_table(Source(name, content), options, wanted_keys(options.columns).values())
    reader = _TableReader(table, UploadedPictures(pictures), options, needs, has_log=False)
    return screened(reader.posts(), name, options, needs)


class _TableReader:
    def __init__(
        self,
        table: Table,
        pictures: Pictures,
        options: ReadOptions,
        needs: Needs,
        *,
        has_log: bool = True,
    ) -> None:
        """Where the user sees no log, the rows carry the doubt about their encoding."""
        self._table, self._pictures, self._needs, self._has_log = table, pictures, needs, has_log
        self._columns = assign_columns(table, options.columns, needs)
        self._labels = LabelReader(options.fake_label)
        self._dates = DateReader(options.date_order)
        self._downloads = options.download_images
        self._counts: Counter[str] = Counter()
        self._first_missing: tuple[int, str] | None = None
        self._survey()

    def posts(self) -> Iterator[Post]:
        for position, row in enumerate(self._rows(), 1):
            yield self._post(row, position)

    def _rows(self) -> Iterator[Row]:
        return self._table.rows(self._columns.values())

    def _survey(self) -> None:
        if self._table.notice and self._has_log:
            log.warning(self._table.notice)
        doubtful_date = None
        for position, row in enumerate(self._rows(), 1):
            self._post(row, position, dated=False)
            self._counts["rounded"] += self._cell(row, "id", is_rounded_id)
            self._check_date(row, self._dates.observe)
            if doubtful_date is None and not self._cell(row, "date", self._dates.is_certain):
                doubtful_date = row
        if doubtful_date:
            self._check_date(doubtful_date, self._dates)
        self._report()

    def _check_date(self, row: Row, check: Callable[[object], object]) -> None:
        try:
            self._cell(row, "date", check)
        except InputError as error:
            if self._needs.dates:
                raise
            del self._columns["date"]
            log.info("Dates are left out, as this job can do without them. %s", error)

    def _report(self) -> None:
        name, counts = self._table.name, self._counts
        if self._first_missing:
            number, picture = self._first_missing
            summary = (
                f"{name}: {counts['missing']:,} of {counts['missing'] + counts['found']:,} "
                f"pictures are missing. The first, {picture} in row {number}, was not found "
                f"{self._pictures.where(picture)}."
            )
            most = counts["missing"] > counts["found"]
            if most and (counts["missing"] >= _FEWEST_MISSING_TO_STOP or not counts["found"]):
                raise InputError(
                    f"{summary} {self._pictures.remedy(picture)}. "
                    "To use the text alone, give --column image="
                )
            log.warning(summary)
        if counts["urls"]:
            log.warning(
                "%s: %s pictures are URLs, and their posts are read without them. "
                "--download-images fetches them.",
                *(name, f"{counts['urls']:,}"),
            )
        if counts["rounded"]:
            log.warning(
                "%s: %s long ids were stored as numbers and have lost their last digits. "
                "Export the ids as text.",
                *(name, f"{counts['rounded']:,}"),
            )

    def _post(self, row: Row, position: int, *, dated: bool = True) -> Post:
        text = self._cell(row, "text", as_text)
        images, urls, problems = self._cell(row, "image", lambda cell: self._images(row, cell))
        warnings = [*problems, *filter(None, [row.warning])]
        if self._table.notice and not self._has_log and not text.isascii():
            warnings.append(self._table.notice)
        return Post(
            id=self._cell(row, "id", as_text) or str(position),
            text=text,
            images=tuple(images),
            label=self._cell(row, "label", self._label),
            event=self._cell(row, "event", as_optional),
            date=self._cell(row, "date", self._dates) if dated else None,
            split=self._cell(row, "split", as_part),
            source=self._cell(row, "source", as_optional),
            warnings=tuple(warnings),
            error=problems[0] if problems and not (text or images or urls) else None,
            urls=tuple(urls),
        )

    def _cell(self, row: Row, role: str, parse: Callable[[object], Value]) -> Value:
        key = self._columns.get(role)
        try:
            return parse(row.cells.get(key) if key else None)
        except CellError as error:
            # A full stop after "--column date=" would look like part of the option.
            stop = "" if str(error).endswith("=") else "."
            raise InputError(
                f"{self._table.name}, row {row.number}, column '{key}': {error}{stop}"
            ) from None

    def _label(self, cell: object) -> Label | None:
        label = self._labels(cell)
        if label is None and self._needs.labels == "required":
            raise CellError("this job needs every post labelled. Label the row, or remove it")
        return label

    def _images(self, row: Row, cell: object) -> tuple[list[ImageRef], list[str], list[str]]:
        images, urls, problems = [], [], []
        for entry in picture_entries(cell):
            if isinstance(entry, bytes):
                images.append(ImageRef(f"in {self._table.name}, row {row.number}", entry))
            elif is_url(entry) and self._downloads:
                urls.append(entry)
            elif is_url(entry):
                self._counts["urls"] += 1
                problems.append(f"The picture {entry[:200]} is a URL. {self._pictures.URL_REMEDY}")
            elif found := self._pictures.find(entry):
                self._counts["found"] += 1
                images.append(found)
            else:
                self._counts["missing"] += 1
                self._first_missing = self._first_missing or (row.number, entry)
                if stand_in := self._pictures.stand_in(entry):
                    images.append(stand_in)
                else:
                    where = self._pictures.where(entry)
                    problems.append(f"The picture {entry} was not found {where}.")
        return images, urls, problems
