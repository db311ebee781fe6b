"""Copy-move: a part of the picture that appears twice, perhaps mirrored, scaled or turned.

Keypoints propose a move and the pixels decide. Windows and tiles resemble each other in shape,
but only a copy repeats both the finest grain and the exact shading.
"""

from dataclasses import dataclass
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import JsonValue

from verimodal.forensics.exhibit import Exhibit, shrink
from verimodal.forensics.finding import Finding, NotApplicable
from verimodal.forensics.screenshot import box_in_pixels
from verimodal.forensics.self_matches import NEAREST_COPY, Move, propose_moves

NAME = "copy_move"
THRESHOLD = 200
"""The score from which a copy is flagged. docs/forensics.md says how it was chosen."""

_SEARCHED_SIDE = 1024
_MOST_MOVES = 12
_WINDOW = 9
_MARGIN = 100
_MATCHING = 0.6
_SLIDES = ((0, 3), (3, 0), (2, 2), (2, -2), (1, 3), (3, 1), (1, -3), (3, -1))
_COLOURS = ((0, 229, 255), (255, 214, 0), (255, 64, 160), (118, 255, 3))

Plane = NDArray[np.float32]


@dataclass(frozen=True)
class Copy:
    score: float
    """The matching area in pixels, each weighted by how exactly it matches."""
    matrix: NDArray[np.float64]
    outlines: tuple[NDArray[np.int32], NDArray[np.int32]]
    """The two regions, as points (x, y). Which is the original cannot be told."""


def find_copies(image: Image.Image) -> list[Copy]:
    """Every repeated region that is not lettering or a graphic, strongest first."""
    grey = np.asarray(image.convert("L"))
    plane = grey.astype(np.float32)
    copies = (_verify(plane, move) for move in islice(propose_moves(grey), _MOST_MOVES))
    return sorted(filter(None, copies), key=lambda copy: -copy.score)


def _verify(plane: Plane, move: Move) -> Copy | None:
    """Lay the look-alike over the keypoints' surroundings, and outline where the grain agrees."""
    corner = np.maximum(move.points.min(axis=0) - _MARGIN, 0).astype(int)
    right, bottom = (move.points.max(axis=0) + _MARGIN).astype(int)
    here = plane[corner[1] : bottom, corner[0] : right]
    linear, shift = move.matrix[:, :2], move.matrix[:, 2]
    local = np.column_stack([linear, linear @ corner + shift])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    there = np.asarray(cv2.warpAffine(plane, local, here.shape[::-1], flags=flags), np.float32)
    shading, other_shading = (
        np.asarray(cv2.GaussianBlur(each, (0, 0), 1.5), np.float32) for each in (here, there)
    )
    grain = here - shading
    correlation = _correlation(grain, there - other_shading)

    # Near a mirror's axis or a turn's centre, any picture matches itself.
    y, x = np.ogrid[: here.shape[0], : here.shape[1]]
    away = local - np.column_stack([np.eye(2), corner])
    moved = sum((a * x + b * y + c) ** 2 for a, b, c in away) > NEAREST_COPY**2
    matching = ((correlation > _MATCHING) & moved).astype(np.uint8)
    _, parts = cv2.connectedComponents(cv2.morphologyEx(matching, cv2.MORPH_OPEN, np.ones((5, 5))))
    columns, rows = (move.points - corner).astype(int).T
    votes = np.bincount(parts[rows, columns], minlength=2)[1:]
    if votes.max() < 2:
        return None
    region = parts == votes.argmax() + 1
    if not _shaded_alike(shading, other_shading, region) or _is_drawn(here, grain, region):
        return None
    # A straight edge matches wherever it is slid along itself, so it earns nothing.
    sliding = np.max([_correlation(grain, np.roll(grain, by, (0, 1))) for by in _SLIDES], axis=0)
    telling = region & (correlation - sliding > 0.4)
    score = float((correlation[telling] - _MATCHING).sum() / (1 - _MATCHING))
    contours, _ = cv2.findContours(
        region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    outline = contours[0][:, 0] + corner
    outlines = outline.astype(np.int32), (outline @ linear.T + shift).round().astype(np.int32)
    return Copy(score, move.matrix, outlines)


def _local_mean(values: Plane) -> Plane:
    return np.asarray(cv2.blur(values, (_WINDOW, _WINDOW)), np.float32)


def _correlation(first: Plane, second: Plane) -> Plane:
    # The constant keeps even areas, which match anything, near zero.
    return 2 * _local_mean(first * second) / (_local_mean(first * first + second * second) + 0.3)


def _shaded_alike(first: Plane, second: Plane, region: NDArray[np.bool_]) -> bool:
    """Equal but for an overall brightening and the level or so that compression adds."""
    inside = cv2.erode(region.astype(np.uint8), np.ones((5, 5))) > 0
    difference = first[inside] - second[inside]
    spread = np.median(np.abs(difference - np.median(difference)))
    return bool(spread < 0.8 + 0.015 * first[inside].std())


def _is_drawn(levels: Plane, grain: Plane, region: NDArray[np.bool_]) -> bool:
    """Letters and icons are nearly all of two tones, or mostly so and very sharp."""
    counts = np.bincount(levels[region].astype(int), minlength=256)
    shares = np.convolve(counts / counts.sum(), np.ones(17), "same")
    commonest = int(shares.argmax())
    two_tones = shares[commonest] + shares[np.abs(np.arange(256) - commonest) >= 40].max()
    sharpness = np.sqrt(_local_mean(grain * grain)[region].clip(0)).mean()
    return bool(two_tones > 0.8 or two_tones * sharpness > 14)


def examine(exhibit: Exhibit) -> Finding:
    box = exhibit.layout.photograph if exhibit.layout else (0, 0, 1, 1)
    if box is None:
        raise NotApplicable("this is text and graphics, where letters and icons repeat by nature")
    image = exhibit.image
    photograph = image.crop(box_in_pixels(box, image.size)) if exhibit.layout else image
    searched = shrink(photograph, _SEARCHED_SIDE)
    copies = [copy for copy in find_copies(searched) if copy.score >= THRESHOLD][: len(_COLOURS)]
    if not copies:
        return exhibit.finding(
            NAME,
            "No part of the photograph was found twice. This misses small or featureless copies, "
            "and anything pasted in from another picture.",
            flagged=False,
            facts={"copies": []},
        )
    # From pixels of the searched part to fractions of the whole picture.
    scale = np.subtract(box[2:], box[:2]) / searched.size
    outlines = [[(each * scale + box[:2]).clip(0, 1) for each in copy.outlines] for copy in copies]
    return exhibit.finding(
        NAME,
        "Regions outlined in one colour match down to their grain, as when one is cloned from the "
        "other. A collage, a logo or a printed pattern can match too, and which region is the "
        "original cannot be told.",
        flagged=True,
        facts={"copies": [_describe(*pair) for pair in zip(copies, outlines, strict=True)]},
        overlay=_draw(exhibit.preview, outlines),
    )


def _describe(copy: Copy, outlines: list[NDArray[np.float64]]) -> JsonValue:
    determinant = float(np.linalg.det(copy.matrix[:, :2]))
    # The second column is where "down" goes, which a left-right mirror leaves alone.
    degrees = np.degrees(np.arctan2(-copy.matrix[0, 1], copy.matrix[1, 1]))
    return {
        "boxes": [np.r_[each.min(axis=0), each.max(axis=0)].round(3).tolist() for each in outlines],
        "mirrored": determinant < 0,
        "scale": round(abs(determinant) ** 0.5, 2),
        "degrees": round(float(degrees)),
        "score": round(copy.score),
    }


def _draw(preview: Image.Image, outlines: list[list[NDArray[np.float64]]]) -> Image.Image:
    """The picture dimmed but for the matched regions, each pair outlined and joined by a line."""
    pixels = np.asarray(preview)
    pairs = [[(each * preview.size).astype(np.int32) for each in pair] for pair in outlines]
    lit = np.zeros(pixels.shape[:2], np.uint8)
    for pair in pairs:
        for outline in pair:
            cv2.fillPoly(lit, [outline], 1)
    canvas = np.where(lit[..., None], pixels, pixels // 2)
    width = max(1, max(preview.size) // 400)
    for pair, colour in reversed(list(zip(pairs, _COLOURS, strict=False))):
        cv2.polylines(canvas, pair, True, colour, width + 1, cv2.LINE_AA)
        first, second = (outline.mean(axis=0).astype(int).tolist() for outline in pair)
        cv2.line(canvas, first, second, colour, width, cv2.LINE_AA)
    return Image.fromarray(canvas)
