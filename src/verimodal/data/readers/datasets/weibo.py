"""The Weibo rumour data set of Jin et al. (2017)."""

from collections.abc import Iterator
from datetime import datetime
from itertools import zip_longest
from pathlib import Path, PurePosixPath

from verimodal.core.errors import InputError
from verimodal.core.post import Label, Part, Post
from verimodal.data.options import ReadOptions
from verimodal.data.readers.cells import as_optional
from verimodal.data.readers.datasets.common import DataSet, PictureIndex, at_row
from verimodal.data.readers.dates import parse_date
from verimodal.data.readers.formats.base import Source
from verimodal.data.readers.formats.text import TextFile

_FILES: dict[str, tuple[Part, Label]] = {
    "train_rumor.txt": ("train", "fake"),
    "train_nonrumor.txt": ("train", "real"),
    "test_rumor.txt": ("test", "fake"),
    "test_nonrumor.txt": ("test", "real"),
}
_FIELDS = 15


def _read(folder: Path, options: ReadOptions) -> Iterator[Post]:
    own = [folder / "rumor_images", folder / "nonrumor_images"]
    index = PictureIndex("Weibo", [options.image_root] if options.image_root else own)
    for name, (part, label) in _FILES.items():
        path = folder / "tweets" / name
        lines = TextFile(Source(str(path), path), options.encoding or "utf-8").lines()
        # Three lines a post: its facts, its pictures' URLs, and its text, which may be empty.
        for position, (facts, urls, text) in enumerate(zip_longest(*[lines] * 3, fillvalue="")):
            fields, row = facts.strip().split("|"), 3 * position + 1
            if not (facts + urls + text).strip():
                continue
            if len(fields) < _FIELDS:
                raise InputError(
                    f"{path}, row {row}: a post should start here, with {_FIELDS} fields "
                    "joined by |. Download the file again."
                )
            named = filter(None, map(as_optional, urls.split("|")))
            images, warnings, remote = index.look_up_or_fetch(
                {PurePosixPath(url).stem: url for url in named}, options
            )
            with at_row(path, row):
                date = _date(fields[4])
            yield Post(
                fields[0],
                text.strip(),
                images,
                label,
                None,
                date,
                part,
                warnings=warnings,
                urls=remote,
            )
    index.report()


def _date(field: str) -> datetime | None:
    """Milliseconds since 1970, or the time in Beijing."""
    return parse_date(f"{field}+08:00" if ":" in field else field)


WEIBO = DataSet("Weibo", lambda folder: (folder / "tweets" / "train_rumor.txt").is_file(), _read)
