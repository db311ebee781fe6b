"""Uploaded files as posts. A table's cells are matched against the uploads, never the disk."""

import posixpath
from collections.abc import Iterable, Iterator

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Post
from verimodal.core.progress import log
from verimodal.data.options import ReadOptions
from verimodal.data.readers.table import stream_uploaded


def posts_of_pile(pictures: Iterable[ImageRef]) -> Iterator[Post]:
    return (Post(ref.name, images=(ref,)) for ref in pictures)


def posts_of_table(
    name: str, content: bytes, options: ReadOptions, pictures: Iterable[ImageRef]
) -> Iterator[Post]:
    by_name: dict[str, ImageRef] = {}
    for ref in pictures:
        if by_name.setdefault(ref.name, ref) != ref:
            raise InputError(
                f"Two different pictures are called {ref.name}, so {name} cannot say which it "
                "means. Rename one, or send the folders that hold them."
            )
    unused = dict.fromkeys(by_name.values())
    for post in stream_uploaded(name, content, options, _as_cells_name_them(by_name, name)):
        for ref in post.images:
            unused.pop(ref, None)
        yield post
    if unused:
        others = f" and {len(unused) - 1:,} more" if len(unused) > 1 else ""
        log.warning("Left out, since no row names them: %s%s.", next(iter(unused)).name, others)


def _as_cells_name_them(uploads: dict[str, ImageRef], table: str) -> dict[str, ImageRef]:
    """A dropped folder puts its own name before each file's, which the table does not know of."""
    if len({posixpath.dirname(path) for path in uploads}) <= 1:
        return {posixpath.basename(path): ref for path, ref in uploads.items()}
    shared = posixpath.commonprefix(list(uploads))
    starts = (posixpath.dirname(shared), posixpath.dirname(table))
    return {
        path.removeprefix(f"{start}/"): ref for start in starts for path, ref in uploads.items()
    }
