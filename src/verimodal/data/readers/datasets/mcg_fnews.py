"""MCG-FNeWS: Weibo posts, whose pictures lie in one folder for each class."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.data.options import ReadOptions
from verimodal.data.readers.cells import as_optional, as_text
from verimodal.data.readers.datasets.common import (
    DataSet,
    PictureIndex,
    at_row,
    table_rows,
    tables_headed,
)
from verimodal.data.readers.labels import LabelReader

_COLUMNS = ("id", "text", "piclist", "label")
_AGREEMENT = 0.9


def _read(folder: Path, options: ReadOptions) -> Iterator[Post]:
    index = PictureIndex("MCG-FNeWS", [options.image_root or folder])
    files = tables_headed(folder, _COLUMNS)
    labels = LabelReader(_fake_label(files, index, options))
    for path in files:
        for row in table_rows(path, options, _COLUMNS):
            name, text, pictures, label = map(row.cells.get, _COLUMNS)
            with at_row(path, row.number):
                images, warnings = index.look_up(_names(pictures))
                yield Post(as_text(name), as_text(text), images, labels(label), warnings=warnings)
    index.report()


def _names(cell: object) -> list[str]:
    return [Path(name).stem for name in (as_optional(cell) or "").split()]


def _fake_label(files: list[Path], index: PictureIndex, options: ReadOptions) -> str:
    """Sources disagree on which value is fake. It is the one whose pictures are in rumor_pic."""
    votes = Counter(
        as_text(row.cells.get("label"))
        for path in files
        for row in table_rows(path, options, _COLUMNS)
        for name in _names(row.cells.get("piclist"))
        if name in index.paths and index.paths[name].parent.name == "rumor_pic"
    )
    for label, count in votes.most_common(1):
        if count >= _AGREEMENT * votes.total():
            return label
    raise InputError(
        f"The pictures in rumor_pic do not show which label of {files[0]} means fake. "
        "Unpack rumor_pic and truth_pic beside it, or give their folder with --image-root."
    )


MCG_FNEWS = DataSet("MCG-FNeWS", lambda folder: bool(tables_headed(folder, _COLUMNS)), _read)
