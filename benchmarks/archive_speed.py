"""The time of a search among 100,000 entries, beyond encoding.

    python benchmarks/archive_speed.py DATA [--entries 100000]

MediaEval's pictures are archived, and the rest is filled with vectors scattered around theirs. A
filler's view points at a real picture, so verifying it costs what it would in a real archive.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from matching import distinct_pictures
from matching_edits import EDITS, edited

from verimodal.archive import index
from verimodal.archive.database import Database
from verimodal.archive.store import Archive
from verimodal.core.post import ImageRef, Post
from verimodal.data.images import open_picture
from verimodal.features.extractor import Extractor
from verimodal.matching.vectors import quantise, restore

CLAIM = "A shark is swimming on a flooded highway in New Jersey"


class TimedExtractor(Extractor):
    """Counts the time spent in encoders, loading them included."""

    def __init__(self):
        super().__init__(cache=False)
        self.spent = []

    def encode(self, *arguments, **options):
        return self._timed(super().encode, *arguments, **options)

    def embed_texts(self, *arguments):
        return self._timed(super().embed_texts, *arguments)

    def _timed(self, method, *arguments, **options):
        start = time.perf_counter()
        result = method(*arguments, **options)
        self.spent.append(time.perf_counter() - start)
        return result


def scatter(db, kind, count):
    """Vectors at a cosine of 0.3 to 0.85 to a real one, as pictures of one subject are."""
    chance = np.random.default_rng(0)
    real = np.concatenate([restore(codes) for _, _, codes in index._blocks(db, kind)])
    noise = chance.standard_normal((count, real.shape[1]), np.float32) / np.sqrt(real.shape[1])
    cosine = chance.uniform(0.3, 0.85 if kind == "views" else 0.7, (count, 1))
    return quantise(
        cosine * real[chance.integers(len(real), size=count)] + np.sqrt(1 - cosine**2) * noise
    )


def fill(folder, count):
    numbers = range(10**6, 10**6 + count)
    with Database(folder).writing() as db:
        views = db.execute("SELECT picture, crop, landmarks FROM views").fetchall()
        chance = random.Random(0)
        for n in numbers:
            view = chance.choice(views)
            db.execute("INSERT INTO claims VALUES (?, ?)", (n, f"{CLAIM} {n}"))
            db.execute("INSERT INTO views VALUES (?, ?, ?, ?)", (n, *view))
            db.execute(
                "INSERT INTO posts (number, id, content_hash, claim, text) "
                "VALUES (?1, ?1, '', ?1, ?2)",
                (n, CLAIM),
            )
        for kind in ("views", "claims"):
            index.append(db, kind, dict(zip(numbers, scatter(db, kind, count), strict=True)))


def time_searches(folder, files):
    """Milliseconds for each file with a text. The first includes opening the archive."""
    extractor, archive = TimedExtractor(), None
    for file in files:
        start = time.perf_counter()
        archive = archive or Archive(folder, extractor=extractor)
        found = archive.search(Post("", CLAIM, (ImageRef.from_path(file),)))
        len(archive)
        spent = time.perf_counter() - start - sum(extractor.spent)
        extractor.spent.clear()
        yield 1000 * spent, any(match.kind == "picture" for match in found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--once", type=Path, help="search the archive DATA for this picture")
    given = parser.parse_args()
    if given.once:
        print(next(time_searches(given.data, [given.once]))[0])
        return
    posts = distinct_pictures(given.data, "mediaeval")
    random.Random(0).shuffle(posts)
    strangers, archived = posts[:14], posts[14:]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "archive"
        archive = Archive(folder, create=True)
        archive.add([*archived, Post("claim", CLAIM)])
        fill(folder, given.entries - len(archive))
        copies = [Path(scratch) / f"{number}.jpg" for number in range(4 * len(EDITS))]
        for file, post, edit in zip(copies, archived, [*EDITS] * 4, strict=False):
            file.write_bytes(edited(open_picture(post.images[0], at_least=1000), edit, file.name))
        print(f"{len(archive):,} entries; ms for a picture and a text, beyond encoding")
        for name, files in {
            "copies": copies,
            "pictures that were not added": [p.images[0].content for p in strangers],
        }.items():
            times, found = zip(*time_searches(folder, files), strict=True)
            print(
                f"{name}: median {np.median(times):.0f}, most {max(times):.0f}; "
                f"{sum(found)} of {len(files)} matched"
            )
        command = [sys.executable, __file__, str(folder), "--once"]
        fresh = [float(subprocess.check_output([*command, file])) for file in copies[:7]]
        print(
            f"first search of a new process: median {np.median(fresh):.0f}, most {max(fresh):.0f}"
        )


if __name__ == "__main__":
    main()
