"""Which pictures are screenshots, worked out once for each file's content."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef
from verimodal.data.images import digest
from verimodal.features.extraction import run_together
from verimodal.features.extractor import Extractor
from verimodal.features.pixels import open_for_encoding
from verimodal.forensics.screenshot import Layout, read_layout
from verimodal.matching.memo import Memo


class Glance(NamedTuple):
    ref: ImageRef
    digest: str
    layout: Layout | None
    """None for what is no screenshot, or is cropped already."""


def glance_at(refs: Iterable[ImageRef], extractor: Extractor) -> Iterator[Glance]:
    """In any order. Unreadable pictures are left out, for callers to report."""
    layouts = Memo(extractor, "layouts of screenshots", read_layout, _as_numbers)

    def glance(ref: ImageRef) -> Glance | None:
        try:
            key = digest(ref)
            is_screenshot, *box = layouts.get(key, _as_numbers, ref).tolist()
        except PictureError:
            return None
        return Glance(ref, key, Layout(tuple(box) or None) if is_screenshot else None)

    return filter(None, run_together(partial(glance, ref) for ref in refs))


def _as_numbers(ref: ImageRef) -> list[float]:
    layout = None if ref.crop else read_layout(open_for_encoding(ref))
    return [1, *(layout.photograph or ())] if layout else [0]
