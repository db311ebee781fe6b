"""The news articles of TI-CNN: one CSV, in which pictures are URLs."""

from collections.abc import Iterator
from pathlib import Path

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

_COLUMNS = ("title", "text", "main_img_url", "type")


def _read(folder: Path, options: ReadOptions) -> Iterator[Post]:
    index, labels = PictureIndex("TI-CNN", [options.image_root or folder]), LabelReader(None)
    files = tables_headed(folder, _COLUMNS)
    rows = ((path, row) for path in files for row in table_rows(path, options, _COLUMNS))
    for position, (path, row) in enumerate(rows, 1):
        title, text, url, label = map(row.cells.get, _COLUMNS)
        with at_row(path, row.number):
            # URLs' last parts repeat across sites, so a saved picture is named by its post's id.
            own = {str(position): url} if as_optional(url) else {}
            images, warnings, urls = index.look_up_or_fetch(own, options)
            whole = "\n\n".join(filter(None, map(as_text, (title, text))))
            yield Post(str(position), whole, images, labels(label), warnings=warnings, urls=urls)
    index.report()


TI_CNN = DataSet("TI-CNN", lambda folder: bool(tables_headed(folder, _COLUMNS)), _read)
