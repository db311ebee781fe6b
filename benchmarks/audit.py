"""How long an audit of MediaEval takes beyond encoding, and how that grows with the data.

    python benchmarks/audit.py DATA_FOLDER

The larger set is ten copies of MediaEval, each with its own files, events and cipher of the texts.
Its pictures count as new for the audit and the split. The matcher sees that the files are equal,
so its time there covers reading pictures and clustering texts, but not ten times the comparisons.
Those are timed apart, on MediaEval's pictures and on all those at hand.
"""

import os
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase
from unittest.mock import patch

import numpy as np

from verimodal.core.post import ImageRef, Post
from verimodal.data.reading import ReadOptions, read
from verimodal.evaluation.audit import audit
from verimodal.evaluation.splitting import choose_split
from verimodal.features.extractor import Extractor
from verimodal.matching.links import Links
from verimodal.matching.matcher import Matcher
from verimodal.matching.pictures import collect_pictures


def timed(title, work, *arguments):
    wall, processor = time.perf_counter(), time.process_time()
    result = work(*arguments)
    print(
        f"{title}: {time.perf_counter() - wall:.1f} s "
        f"({time.process_time() - processor:.1f} s of CPU)"
    )
    return result


def multiplied(posts, links, times, folder):
    """Each copy has files of its own, so that no picture is read just once for all of them."""
    originals = {ref for post in posts for ref in post.images if ref.content.is_file()}
    step = 1 + max(links.texts.max(), *(max(own, default=0) for own in links.pictures))
    more_posts, pictures, texts = [], [], []
    for copy in range(times):
        turned = ascii_lowercase[copy:] + ascii_lowercase[:copy]
        cipher = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), turned + turned.upper())
        refs = {
            ref: ImageRef.from_path(shutil.copy(ref.content, folder / f"{copy}-{number}"))
            for number, ref in enumerate(originals)
        }
        more_posts += [
            replace(
                post,
                id=f"{post.id}-{copy}",
                text=post.text.translate(cipher),
                event=post.event and f"{post.event}-{copy}",
                images=tuple(refs.get(ref, ref) for ref in post.images),
            )
            for post in posts
        ]
        pictures += [tuple(cluster + copy * step for cluster in own) for own in links.pictures]
        texts.append(np.where(links.texts < 0, -1, links.texts + copy * step))
    return more_posts, Links(pictures, links.picture_indexes * times, np.concatenate(texts))


def time_picture_matching(data):
    folders = ("fakeddit-sample", "flickr8k", "mediaeval", "casia1/authentic", "casia1/tampered")
    files = sorted(file for folder in folders for file in (data / folder).rglob("*.jpg"))
    posts = [Post(str(file), images=(ImageRef.from_path(file),)) for file in files]
    for some in (
        [post for post in posts if Path(post.id).is_relative_to(data / "mediaeval")],
        posts,
    ):
        with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, VERIMODAL_CACHE=cache):
            fresh = Matcher(Extractor())
            timed(
                f"Encoding {len(some):,} pictures",
                collect_pictures,
                some,
                fresh.extractor,
                fresh.settings.picture_feature,
            )
            timed(f"Matching {len(some):,} pictures", fresh.link, some)


def main(data):
    posts = timed("Reading", read, data / "mediaeval", ReadOptions(edition="2016"))
    matcher = Matcher(Extractor())
    links = timed("Matching, with any encoding that the cache lacks", matcher.link, posts)
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            larger = multiplied(posts, links, times, Path(folder))
            timed(f"Matching {len(larger[0]):,} posts", matcher.link, larger[0])
            timed(f"Audit of {len(larger[0]):,} posts", audit, *larger)
            timed(f"Split of {len(larger[0]):,} posts", choose_split, *larger)
    time_picture_matching(data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
