"""MediaEval's Verifying Multimedia Use corpus of tweets (MKLab-ITI/image-verification-corpus)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from verimodal.core.errors import InputError
from verimodal.core.post import Part, Post
from verimodal.core.progress import log
from verimodal.data.options import ReadOptions
from verimodal.data.readers.cells import CellError
from verimodal.data.readers.datasets.common import DataSet, PictureIndex, at_row
from verimodal.data.readers.folders import visible_files
from verimodal.data.readers.formats.base import Source, column_key
from verimodal.data.readers.formats.text import TextFile
from verimodal.data.readers.labels import LabelReader, label_of_word

_DEVELOPMENT = {"2015": "mediaeval2015/devset/tweets.txt", "2016": "mediaeval2016/devset/posts.txt"}
_TEST = {
    "2015": "mediaeval2015/testset/tweets.txt",
    "2016": "mediaeval2016/testset/posts_groundtruth.txt",
}
_HEADERS = {
    "id": ("tweetid", "post_id"),
    "text": ("tweettext", "post_text"),
    "pictures": ("imageid(s)", "image_id(s)", "image_id"),
    "timestamp": ("timestamp",),
    "label": ("label",),
}


@dataclass(frozen=True, slots=True)
class _Tweet:
    row: int
    id: str
    text: str
    pictures: list[str]
    timestamp: str
    label: str


def _root(folder: Path) -> Path:
    """The folder that holds the editions."""
    if folder.resolve().name not in ("mediaeval2015", "mediaeval2016"):
        return folder
    return folder.parent if folder.name.startswith("mediaeval") else folder.resolve().parent


def _editions(folder: Path) -> list[str]:
    return [year for year, file in _DEVELOPMENT.items() if (_root(folder) / file).is_file()]


def _read(folder: Path, options: ReadOptions) -> Iterator[Post]:
    root, present = _root(folder), _editions(folder)
    edition = options.edition or (present[0] if root == folder else folder.resolve().name[-4:])
    if edition not in present:
        raise InputError(f"{root / _DEVELOPMENT[edition]} does not exist. Download that edition.")
    log.info("Reading MediaEval %s.%s", edition, "" if options.edition else " See --edition.")

    # The 2015 training file has picture ids that were later reassigned. The 2016 file has the
    # same tweets with the ids that the picture files now bear.
    current_ids: dict[str, list[str]] = {}
    if edition == "2015":
        if "2016" not in present:
            raise InputError(
                f"MediaEval 2015 finds its training pictures through "
                f"{root / _DEVELOPMENT['2016']}, which does not exist. Download the whole corpus."
            )
        current_ids = {one.id: one.pictures for one in _tweets(root / _DEVELOPMENT["2016"])}

    folders = [options.image_root or root / "mediaeval2016" / "devset"]
    events = _events(folders[0])
    has_test = (root / _TEST[edition]).is_file()
    files: dict[Path, Part | None] = {root / _DEVELOPMENT[edition]: "train" if has_test else None}
    if has_test:
        files[root / _TEST[edition]] = "test"
        folders.append((root / _TEST[edition]).parent)
    index = PictureIndex("MediaEval", folders)

    labels, humor = LabelReader(None), 0
    for path, part in files.items():
        for tweet in _tweets(path):
            if tweet.label == "humor":
                humor += 1
                continue
            if current_ids and part != "test":
                names = current_ids.get(tweet.id, [f"tweet {tweet.id}"])
            else:
                names = tweet.pictures
            images, warnings = index.look_up(names)
            series = _series(names[0]) if names else None
            with at_row(path, tweet.row):
                yield Post(
                    id=tweet.id,
                    text=tweet.text,
                    images=images,
                    label=labels(tweet.label),
                    event=events.get(series, series) if series else None,
                    date=_date(tweet.timestamp),
                    split=part,
                    warnings=warnings,
                )
    if humor:
        log.info("Left out %s posts labelled humor, which are neither fake nor real.", f"{humor:,}")
    index.report()


def _tweets(path: Path) -> Iterator[_Tweet]:
    """The files are tab-separated with no quoting, and each year has its own headers."""
    lines = enumerate(TextFile(Source(str(path), path), "utf-8").lines(), 1)
    header = [column_key(name) for name in next(lines, (1, ""))[1].split("\t")]
    at = {role: header.index(key) for role in _HEADERS for key in _HEADERS[role] if key in header}
    for number, line in lines:
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if len(at) < len(_HEADERS) or len(cells) != len(header):
            raise InputError(f"{path}, row {number} is not as published. Download the file again.")
        pictures = [name.strip() for name in cells[at["pictures"]].split(",") if name.strip()]
        fields = {role: cells[index] for role, index in at.items() if role != "pictures"}
        yield _Tweet(row=number, pictures=pictures, **fields)


def _events(folder: Path) -> dict[str, str]:
    """The event's folder for each series of ids. It also serves ids that have no picture file."""
    events = {}
    for path in visible_files(folder) if folder.is_dir() else ():
        parent = path.parent.parent if label_of_word(path.parent.name) else path.parent
        if parent != folder:
            events[_series(path.stem)] = parent.name
    return events


def _series(picture_id: str) -> str:
    """sandy_fake_12, sandy_real_3 and sandy_video all give "sandy"."""
    return re.sub(r"_(fake|real|video)|_\d+[a-z]?$|_", "", picture_id.lower())


def _date(timestamp: str) -> datetime:
    try:
        return datetime.strptime(timestamp.replace(": ", ":"), "%a %b %d %H:%M:%S %z %Y")
    except ValueError:
        raise CellError(f"{timestamp!r} is not a tweet's time. Download the file again") from None


MEDIAEVAL = DataSet("MediaEval", lambda folder: bool(_editions(folder)), _read, ("2015", "2016"))
