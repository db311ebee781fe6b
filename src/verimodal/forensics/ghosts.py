"""JPEG ghosts (Farid 2009): what was once saved at some quality changes least at it again."""

import cv2
import numpy as np
from numpy.typing import NDArray

from verimodal.forensics.ela import recompress
from verimodal.forensics.exhibit import Exhibit, block_means
from verimodal.forensics.finding import Finding, NotApplicable
from verimodal.forensics.jpeg_quality import nearest_quality

NAME = "jpeg_ghosts"
_LOWEST, _STEP = 30, 5
# Added to each squared error, so that rounding in even areas makes no dip.
_ROUNDING = 0.5
# A shallower dip stays dark on the map, and its quality would be a guess.
_FAINTEST = 0.25


def ghost_map(exhibit: Exhibit) -> tuple[int, NDArray[np.float32]]:
    """The quality with the deepest ghost, and for each block how far its error dips there.

    Error normally grows as quality falls, so a dip is the log of the error one step higher over
    the error at this quality: above 0 where there is a ghost.
    """
    tables = exhibit.info.jpeg_tables
    last = nearest_quality(tables[0])[0] if tables else 105
    # The last save leaves a dip of its own, all over the picture.
    qualities = range(_LOWEST, last - 2, _STEP)
    if len(qualities) < 2:
        raise NotApplicable("the last save was too coarse to leave traces of an earlier one")
    pixels = np.asarray(exhibit.blocks, np.float32)
    errors = []
    for quality in qualities:
        change = pixels - np.asarray(recompress(exhibit.blocks, quality))
        # Without each block's mean, whose rounding rises and falls by chance in even areas.
        squared = block_means(change**2) - block_means(change) ** 2
        errors.append(cv2.blur(np.log(squared + _ROUNDING), (3, 3)))
    dips = np.diff(errors, axis=0)
    deepest = int(np.quantile(dips, 0.98, axis=(1, 2)).argmax())
    return qualities[deepest], exhibit.upright(dips[deepest])


def examine(exhibit: Exhibit) -> Finding:
    quality, dips = ghost_map(exhibit)
    seen = np.quantile(dips, 0.98) >= _FAINTEST
    detail = (
        f"Bright parts behave as if once saved at JPEG quality {quality}. One bright patch may "
        "come from another file, while brightness all over means only that the picture was saved "
        "twice."
        if seen
        else "No part clearly shows an earlier, coarser JPEG save. Resizing and saving again erase "
        "such traces, so this does not clear the picture."
    )
    return exhibit.finding(
        NAME,
        detail,
        facts={"quality": quality if seen else None},
        overlay=exhibit.heat_map((dips + 0.1) / 0.7),
    )
