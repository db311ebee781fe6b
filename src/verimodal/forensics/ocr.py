"""Read a post's words from a screenshot, with the models inside RapidOCR's own package."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from PIL import Image, ImageDraw

from verimodal.core.errors import MissingExtraError
from verimodal.core.post import Box
from verimodal.forensics.screenshot import box_in_pixels

_MOST_PIXELS = 1_200_000
_LONGEST_SIDE = 4000

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_INTERFACE = re.compile(
    rf"""@\w+ | \b{_MONTH}\W*\d+ | \d+\W*{_MONTH} | \d[\d.,:/]*\s*(?:[ap]m|[kmbhdsg])?\b
    | \b(?:ago|bookmarks?|comments?|follow(?:ing|ers)?|home|hours?|likes?|lte|min(?:ute)?s?|more
    |posts?|quotes?|repl(?:y|ies)|reposts?|retweets?|search|shares?|show|subscribe|translate
    |tweets?|views?|yesterday|today|twitter\ for\ \w+)\b | 关注|转发|评论|分享|点?赞""",
    re.IGNORECASE | re.VERBOSE,
)
_UNSPACED_SCRIPT = r"[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]"


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    top: float
    right: float
    bottom: float


def read_words(image: Image.Image, outside: Box | None) -> str:
    """The post's words, leaving out the box `outside` and the clock, buttons and counters."""
    engine = _engine()
    shrink = min(
        1, (_MOST_PIXELS / (image.width * image.height)) ** 0.5, _LONGEST_SIDE / max(image.size)
    )
    size = (round(image.width * shrink), round(image.height * shrink))
    if min(size) < 16:
        return ""
    page = image.resize(size, reducing_gap=2).convert("RGB")
    if outside:
        ImageDraw.Draw(page).rectangle(box_in_pixels(outside, size), "grey")
    read = engine(page)
    if not getattr(read, "txts", None):
        return ""
    return post_text(
        [
            Line(text.strip(), *corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
            for text, corners in zip(read.txts, read.boxes, strict=True)
        ]
    )


def post_text(lines: list[Line]) -> str:
    """Join lines into paragraphs, and keep those that read as prose in the main column."""
    paragraphs: list[list[Line]] = []
    for line in sorted(_join_rows(lines), key=lambda line: line.top):
        above = next((each for each in paragraphs if _continues(each[-1], line)), None)
        # A sentence may well end on a line such as "5 hours ago", but not on a handle or a time.
        if above and (_words(line.text) or not re.search(r"^@|\d:\d\d|[·•]", line.text)):
            above.append(line)
        elif _words(line.text):
            paragraphs.append([line])
    if not paragraphs:
        return ""
    counts = [sum(_words(line.text) for line in paragraph) for paragraph in paragraphs]
    main = paragraphs[counts.index(max(counts))]
    left, right = min(line.left for line in main), max(line.right for line in main)
    kept = [
        " ".join(line.text for line in paragraph)
        for paragraph, count in zip(paragraphs, counts, strict=True)
        if count >= min(4, max(counts)) and paragraph[0].left < right and paragraph[0].right > left
    ]
    return re.sub(rf"(?<={_UNSPACED_SCRIPT}) (?={_UNSPACED_SCRIPT})", "", "\n".join(kept))


def _join_rows(pieces: list[Line]) -> list[Line]:
    """Mend the lines that were read in several pieces."""
    lines: list[Line] = []
    for piece in sorted(pieces, key=lambda piece: piece.left):
        middle, height = (piece.top + piece.bottom) / 2, piece.bottom - piece.top
        for place, line in enumerate(lines):
            if line.top < middle < line.bottom and abs(piece.left - line.right) < 0.7 * height:
                text = f"{line.text} {piece.text}"
                lines[place] = Line(text, line.left, line.top, piece.right, line.bottom)
                break
        else:
            lines.append(piece)
    return lines


def _continues(above: Line, line: Line) -> bool:
    height = min(above.bottom - above.top, line.bottom - line.top)
    aligned = abs(line.left - above.left) < height
    centred = abs(line.left + line.right - above.left - above.right) < 2 * height
    # A line with a handle in it, over the text, names the author.
    byline = "@" in above.text and _words(above.text) < 4
    return (aligned or centred) and not byline and line.top - above.bottom < 0.7 * height


def _words(text: str) -> int:
    """How many words are not the interface's. Two Chinese or Japanese signs count as one."""
    return len(re.findall(rf"{_UNSPACED_SCRIPT}{{2}}|[^\W\d_]{{2,}}", _INTERFACE.sub(" ", text)))


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise MissingExtraError("Reading the words in a screenshot", "ocr") from error
    models = files("rapidocr") / "models"
    return RapidOCR(
        params={
            # Given no path, RapidOCR downloads any model whose file it does not recognise.
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Det.limit_side_len": 320,
            # A batch is padded to its longest line, and most lines of an interface are short.
            "Rec.rec_batch_num": 1,
            "Global.use_cls": False,
            "Global.max_side_len": _LONGEST_SIDE,
            "Global.log_level": "critical",
        }
    )
