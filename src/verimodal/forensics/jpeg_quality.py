"""The quality at which a JPEG was last saved, from its quantisation table."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verimodal.forensics.ela import recompress
from verimodal.forensics.exhibit import Exhibit
from verimodal.forensics.finding import Finding, NotApplicable

NAME = "jpeg_quality"


def nearest_quality(table: tuple[int, ...]) -> tuple[int, bool]:
    """The libjpeg quality whose luminance table is nearest, and whether it is the very same."""
    distances = np.abs(np.log(_standard_tables() / np.maximum(table, 1))).mean(axis=1)
    return int(distances.argmin()) + 1, bool(distances.min() == 0)


@cache
def _standard_tables() -> NDArray[np.int64]:
    dot = Image.new("L", (1, 1))
    return np.array([recompress(dot, quality).quantization[0] for quality in range(1, 101)])


def examine(exhibit: Exhibit) -> Finding:
    if not exhibit.info.jpeg_tables:
        raise NotApplicable(f"the file is {exhibit.info.format}, not JPEG")
    quality, standard = nearest_quality(exhibit.info.jpeg_tables[0])
    how = (
        f"{quality} of 100, with the standard table that most websites and apps use"
        if standard
        else f"about {quality} of 100, with a table of the camera's or program's own"
    )
    return exhibit.finding(
        NAME,
        f"Last saved at JPEG quality {how}. Low quality wipes out traces of editing, "
        "but is no sign of it.",
        facts={"quality": quality, "standard_table": standard},
    )
