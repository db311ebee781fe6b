"""Posts from whatever the user has: a table, a folder, a public data set or a DataFrame."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Post
from verimodal.core.progress import log
from verimodal.data.file_kinds import PICTURE_SUFFIXES
from verimodal.data.options import Labels, Needs, ReadOptions
from verimodal.data.readers.datasets.common import DataSet
from verimodal.data.readers.datasets.fakeddit import FAKEDDIT
from verimodal.data.readers.datasets.fakenewsnet import FAKENEWSNET
from verimodal.data.readers.datasets.mcg_fnews import MCG_FNEWS
from verimodal.data.readers.datasets.mediaeval import MEDIAEVAL
from verimodal.data.readers.datasets.ti_cnn import TI_CNN
from verimodal.data.readers.datasets.weibo import WEIBO
from verimodal.data.readers.folders import read_folder
from verimodal.data.readers.formats.frames import is_frame
from verimodal.data.readers.screening import screened
from verimodal.data.readers.table import read_frame, read_table

__all__ = ["Data", "ReadOptions", "data_set_in", "read", "stream"]

_DATA_SETS = (MEDIAEVAL, WEIBO, FAKEDDIT, FAKENEWSNET, TI_CNN, MCG_FNEWS)
_DEFAULTS = ReadOptions()


class DataFrame(Protocol):
    """Of pandas or Polars."""

    @property
    def columns(self) -> Any: ...


Data = str | os.PathLike[str] | DataFrame | Iterable[Post]


def stream(
    data: Data,
    options: ReadOptions = _DEFAULTS,
    *,
    labels: Labels = "optional",
    needs_dates: bool = True,
) -> Iterator[Post]:
    """Give posts one at a time, in bounded memory. A table's faults are raised by this call.

    Without `needs_dates`, a date column that cannot be read is left out with a notice.
    """
    needs = Needs(labels, needs_dates)
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser()
        posts, name = _from_path(path, options, needs), str(path)
    elif is_frame(data):
        posts, name = read_frame(data, options, needs), "the DataFrame"
    else:
        posts, name = _given_posts(data), "the posts given"
    if options.download_images:
        from verimodal.data.downloads import with_downloads

        posts = with_downloads(posts, name, options.allow_private_addresses)
    return screened(posts, name, options, needs)


def read(
    data: Data,
    options: ReadOptions = _DEFAULTS,
    *,
    labels: Labels = "optional",
    needs_dates: bool = True,
) -> list[Post]:
    """All the posts that `stream` gives. Pictures stay on disk until they are needed."""
    posts = list(stream(data, options, labels=labels, needs_dates=needs_dates))
    counts = Counter(post.id for post in posts)
    if repeated := [name for name, count in counts.items() if count > 1]:
        log.warning(
            "%s ids occur more than once, such as %s. All their posts are kept.",
            *(f"{len(repeated):,}", repeated[0]),
        )
    return posts


def data_set_in(path: Path) -> DataSet | None:
    return next((one for one in _DATA_SETS if path.is_dir() and one.is_in(path)), None)


def _from_path(path: Path, options: ReadOptions, needs: Needs) -> Iterator[Post]:
    if not os.path.exists(path):  # noqa: PTH110 (pathlib's test raises on a name that is too long)
        raise InputError(f"{path} does not exist. Give a table, or a folder of pictures or data.")
    data_set = data_set_in(path)
    editions = data_set.editions if data_set else ()
    if options.edition and options.edition not in editions:
        remedy = f"Choose from: {', '.join(editions)}" if editions else "Leave out --edition"
        raise InputError(f"{path} has no edition '{options.edition}'. {remedy}.")
    if options.image_root and not options.image_root.is_dir():
        raise InputError(f"--image-root {options.image_root} is not a folder. Check the path.")
    if data_set:
        if options.columns or options.fake_label:
            log.warning(
                "%s is read as %s, whose columns and labels are known, so --column and "
                "--fake-label are not used. They apply to a table that is named by its file.",
                *(path, data_set.name),
            )
        return data_set.read(path, options)
    if path.is_dir():
        return read_folder(path, options, needs)
    if not path.is_file():
        raise InputError(f"{path} is a pipe or device, and a table is read twice. Save it first.")
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return iter([Post(path.name, images=(ImageRef.from_path(path),))])
    return read_table(path, options, needs)


def _given_posts(data: object) -> Iterator[Post]:
    for post in data if isinstance(data, Iterable) else [data]:
        if not isinstance(post, Post):
            raise InputError(
                f"Cannot read posts from a {type(post).__name__}. "
                "Give a path, a DataFrame, or Post objects."
            )
        yield post
