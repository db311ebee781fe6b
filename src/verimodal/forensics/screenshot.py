"""Tell a screenshot from a photograph, and find the photograph inside it.

A screenshot is lines of text on a page of a few exactly even colours. Its photograph is the
largest solid rectangle of anything else. All of it is judged on a sparse sample of the pixels:
that is quick, and unlike averaging it keeps even areas even and text sharp.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verimodal.core.post import Box

Mask = NDArray[np.uint8]
Rectangle = tuple[int, int, int, int]

_GLANCE_PIXELS = 12_000
_LAYOUT_PIXELS = 200_000
_SHORTEST_SIDE = 100
_MOST_PAGE_COLOURS = 6
# How far compression moves a page's colour, in levels of 255.
_TOLERANCE = 5


@dataclass(frozen=True)
class Layout:
    """A screenshot. `photograph` is None where it shows only text and graphics."""

    photograph: Box | None


def box_in_pixels(box: Box, size: tuple[int, int]) -> Rectangle:
    left, top, right, bottom = (
        round(edge * side) for edge, side in zip(box, size * 2, strict=True)
    )
    return left, top, right, bottom


def read_layout(image: Image.Image) -> Layout | None:
    """None unless the picture is text on an even page, with or without a photograph."""
    if min(image.size) < _SHORTEST_SIDE:
        return None
    colours = _page_colours(_sample(image, _GLANCE_PIXELS))
    if not colours:
        return None
    pixels = _sample(image, _LAYOUT_PIXELS)
    page = np.bitwise_or.reduce([_near(pixels, colour, _TOLERANCE) for colour in colours])
    grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    # Opening wipes out letters, rules and wallpaper doodles, and leaves pictures.
    solid = np.asarray(cv2.morphologyEx(1 - page, cv2.MORPH_OPEN, np.ones((5, 5))), np.uint8)
    height, width = page.shape
    blocks = sorted(_blocks(solid, (0, 0, width, height)), key=_area, reverse=True)
    block = next((block for block in blocks if _is_photograph(block, solid, grey)), None)
    lines = _count_text_lines(grey, page, block)
    if block is None:
        return Layout(None) if lines >= 2 and page.mean() >= 0.7 else None

    left, top, right, bottom = block
    margins = (left > 0) + (top > 0) + (right < width) + (bottom < height)
    # One line on a bar under a photograph is a credit or a caption, not a page.
    if lines < (1 if margins >= 3 else 2) or _area(block) > 0.88 * page.size:
        return None
    around = page.sum() - page[top:bottom, left:right].sum()
    if around < 0.3 * (page.size - _area(block)):
        return None
    return Layout((left / width, top / height, right / width, bottom / height))


def _sample(image: Image.Image, count: int) -> NDArray[np.uint8]:
    step = max(1.0, (image.width * image.height / count) ** 0.5)
    size = (max(2, round(image.width / step)), max(2, round(image.height / step)))
    return np.asarray(image.resize(size, Image.Resampling.NEAREST).convert("RGB"))


def _near(pixels: NDArray[np.uint8], colour: list[int], tolerance: int) -> Mask:
    levels = np.array(colour)
    return (cv2.inRange(pixels, levels - tolerance, levels + tolerance) > 0).astype(np.uint8)


def _page_colours(pixels: NDArray[np.uint8]) -> list[list[int]]:
    """The colours that fill large areas exactly. A sky drifts through many near ones instead."""
    packed = pixels.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    even = packed[:, 1:][packed[:, 1:] == packed[:, :-1]]
    if even.size < 0.06 * packed.size:
        return []
    values, counts = np.unique(even, return_counts=True)
    edges = np.concatenate([packed[0], packed[-1], packed[:, 0], packed[:, -1]])
    colours: list[list[int]] = []
    for place in np.argsort(-counts)[:_MOST_PAGE_COLOURS]:
        value = int(values[place])
        colour = [value >> 16, value >> 8 & 255, value & 255]
        # On a light page, black that reaches no edge is the photograph's own shadows.
        if colours and max(colour) <= _TOLERANCE and value not in edges:
            continue
        if counts[place] >= 0.004 * packed.size and (
            _near(pixels, colour, 1).sum() >= 0.55 * _near(pixels, colour, _TOLERANCE).sum()
        ):
            colours.append(colour)
    return colours


def _area(block: Rectangle) -> int:
    return (block[2] - block[0]) * (block[3] - block[1])


def _blocks(solid: Mask, within: Rectangle) -> Iterator[Rectangle]:
    """Cut along empty rows and columns until none is left. Small pieces are dropped."""
    left, top, right, bottom = within
    if _area(within) < 0.025 * solid.size or min(right - left, bottom - top) < 32:
        return
    part = solid[top:bottom, left:right]
    # The second share cuts off an avatar or a headline that touches the photograph.
    for empty in (0.0, 0.12):
        for axis in (1, 0):
            filled = part.mean(axis=axis) > empty
            if filled.all():
                continue
            ends = np.flatnonzero(np.diff(filled, prepend=False, append=False))
            for start, end in ends.reshape(-1, 2).tolist():
                rows = (left, top + start, right, top + end)
                columns = (left + start, top, left + end, bottom)
                yield from _blocks(solid, rows if axis == 1 else columns)
            return
    yield within


def _is_photograph(block: Rectangle, solid: Mask, grey: NDArray[np.uint8]) -> bool:
    """Filled, straight-sided and of many tones, unlike a cut-out, a banner or a chat bubble."""
    left, top, right, bottom = block
    part = solid[top:bottom, left:right]
    if max(part.shape) > 4 * min(part.shape) or part.mean() < 0.5:
        return False
    # One tile of a collage, or one thumbnail of many, does not stand for the whole.
    if part.sum() < 0.25 * solid.sum():
        return False
    sides = (part[2], part[-3], part[:, 2], part[:, -3])
    # A small block may be a bold letter or a chart's bars, so more is asked of it.
    if sum(side.mean() > 0.75 for side in sides) < (2 if part.size > 0.12 * solid.size else 4):
        return False
    tones = np.bincount(grey[top:bottom, left:right][part > 0], minlength=256)
    return bool(np.convolve(tones, np.ones(5)).max() < 0.6 * tones.sum())


def _count_text_lines(grey: NDArray[np.uint8], page: Mask, photograph: Rectangle | None) -> int:
    """Count the low, wide runs of strokes that have clear page above and below them."""
    strokes = (cv2.absdiff(grey, np.roll(grey, 1, axis=1)) > 40).astype(np.uint8)
    if photograph:
        left, top, right, bottom = photograph
        strokes[top:bottom, left : right + 1] = 0
    joined = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, 11)))
    boxes = cv2.connectedComponentsWithStats(joined)[2][1:, :4]
    wide = (boxes[:, 2] >= 20) & (boxes[:, 2] >= 3 * boxes[:, 3]) & (boxes[:, 3] >= 2)
    lines = 0
    for x, y, width, height in boxes[wide].tolist():
        columns = slice(x, x + width)
        above = page[max(0, y - 4) : y, columns].mean(axis=1).max(initial=0)
        below = page[y + height : y + height + 4, columns].mean(axis=1).max(initial=0)
        dense = strokes[y : y + height, columns].mean() > 0.12
        lines += bool(dense and min(above, below) > 0.6)
    return lines
