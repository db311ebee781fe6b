"""Fakeddit (Nakamura et al. 2020), with its own split."""

from collections.abc import Iterator
from pathlib import Path

from verimodal.core.post import Part, Post
from verimodal.data.options import ReadOptions
from verimodal.data.readers.cells import as_optional, as_text
from verimodal.data.readers.datasets.common import DataSet, PictureIndex, at_row, table_rows
from verimodal.data.readers.dates import parse_date
from verimodal.data.readers.labels import LabelReader

_PARTS: dict[str, Part] = {"train": "train", "validate": "validation", "test_public": "test"}
_COLUMNS = ("id", "clean_title", "created_utc", "hasimage", "2_way_label")


def _files(folder: Path) -> dict[Path, Part]:
    for parent in (folder, folder / "multimodal_only_samples"):
        files = {parent / f"multimodal_{name}.tsv": part for name, part in _PARTS.items()}
        if present := {path: part for path, part in files.items() if path.is_file()}:
            return present
    return {}


def _read(folder: Path, options: ReadOptions) -> Iterator[Post]:
    index = PictureIndex("Fakeddit", [options.image_root or folder])
    # In this column alone, 0 is fake.
    labels = LabelReader("0")
    for path, part in _files(folder).items():
        for row in table_rows(path, options, _COLUMNS, ("image_url",)):
            name, text, created, has_image, label = map(row.cells.get, _COLUMNS)
            with at_row(path, row.number):
                own = {as_text(name): row.cells.get("image_url")}
                images, warnings, urls = index.look_up_or_fetch(
                    own if as_optional(has_image) != "False" else {}, options
                )
                # The subreddit decides the label, so it is neither the event nor the source.
                yield Post(
                    id=as_text(name),
                    text=as_text(text),
                    images=images,
                    label=labels(label),
                    date=parse_date(created),
                    split=part,
                    warnings=warnings,
                    urls=urls,
                )
    index.report()


FAKEDDIT = DataSet("Fakeddit", lambda folder: bool(_files(folder)), _read)
