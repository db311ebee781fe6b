"""Evidence by taking things away: a word or a region weighs what the score loses without it."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verimodal.core.post import Box
from verimodal.core.result import Region, Word

GRID = 3
CELLS: list[Box] = [
    (column / GRID, row / GRID, (column + 1) / GRID, (row + 1) / GRID)
    for row in range(GRID)
    for column in range(GRID)
]
_MOST_PIECES = 16
_WORDS_SHOWN = 5
_REGIONS_SHOWN = 2
_SMALLEST_WEIGHT = 0.005

# Chinese, Japanese and Thai are written without spaces: two characters stand in for a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")


def word_weights(text: str, score_texts: Callable[[list[str]], ArrayLike]) -> list[Word]:
    """The words that moved the score most. `score_texts` scores the post with other texts.

    Each removal costs an encoding, so a long text is taken away in runs of words.
    """
    spans = [match.span() for match in _PIECE.finditer(text)]
    if not spans:
        return []
    run = math.ceil(len(spans) / _MOST_PIECES)
    pieces = [(spans[at][0], spans[at : at + run][-1][1]) for at in range(0, len(spans), run)]
    without = [text[:start] + text[end:].lstrip() for start, end in pieces]
    whole, *rest = np.asarray(score_texts([text, *without]), dtype=np.float64)
    weights = whole - np.array(rest)
    return [
        Word(
            word=text[slice(*pieces[at])],
            start=pieces[at][0],
            end=pieces[at][1],
            weight=weights[at],
        )
        for at in _strongest(weights, _WORDS_SHOWN)
    ]


def strongest_regions(picture: int, weights: Sequence[float]) -> list[Region]:
    """The cells that moved the score most, given the weight of each of `CELLS`."""
    return [
        Region(picture=picture, box=CELLS[cell], weight=weights[cell])
        for cell in _strongest(np.asarray(weights), _REGIONS_SHOWN)
    ]


def _strongest(weights: NDArray[np.float64], count: int) -> list[int]:
    order = np.argsort(-np.abs(weights), kind="stable")[:count]
    return [int(at) for at in order if abs(weights[at]) >= _SMALLEST_WEIGHT]
