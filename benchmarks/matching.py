"""How well edited pictures are found again, and how often strangers are taken for copies.

    python benchmarks/matching.py DATA mediaeval|flickr8k [--part tuning] [--originals 100]

Every other picture of a set is for choosing thresholds, and the rest for the report. The archive
holds the whole set. The first run takes minutes, most of it to encode the edits.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np
from matching_edits import EDITS, edited

from verimodal.archive.database import Database
from verimodal.archive.search import search_picture
from verimodal.archive.store import Archive
from verimodal.core.post import ImageRef, Post
from verimodal.data.images import digest, open_picture
from verimodal.data.reading import read
from verimodal.features.extractor import Extractor
from verimodal.matching.matcher import Matcher
from verimodal.matching.pictures import collect_pictures

DESIGNS = 10
"""Captions and screenshot frames are shared, so that they can be mistaken for the picture."""


def distinct_pictures(data, name):
    if name == "mediaeval":
        refs = {ref for post in read(data / name) for ref in post.images}
    else:
        refs = map(ImageRef.from_path, (data / name / "images").iterdir())
    distinct = {digest(ref): ref for ref in sorted(refs, key=lambda ref: ref.name)}
    return [Post(Path(ref.name).name, images=(ref,)) for ref in distinct.values()]


def edit_all(originals):
    copies = {edit: [] for edit in EDITS}
    for number, post in enumerate(originals):
        picture = open_picture(post.images[0], at_least=1000)
        for edit, posts in copies.items():
            seed = number % DESIGNS if edit in ("caption", "screenshot") else number
            posts.append(Post(post.id, images=(ImageRef(edit, edited(picture, edit, seed)),)))
    return copies


def search_all(archive, matcher, posts):
    """The ids that `Archive.search` gives, with the queries' embeddings taken from the cache."""
    pictures = collect_pictures(posts, matcher.extractor, archive.encoders.picture)
    with Database(archive.folder).reading() as db:
        return [
            {match.id for match in search_picture(db, pictures.views[own[0]])}
            for own in pictures.of_posts
        ]


def measure(archive, everything, part, count):
    matcher = Matcher(Extractor())
    cluster_of = {
        p.id: c for p, c in zip(everything, matcher.link(everything).pictures, strict=True)
    }
    found = search_all(archive, matcher, part)
    pairs = [
        (p.id, sorted(ids - {p.id})) for p, ids in zip(part, found, strict=True) if ids - {p.id}
    ]
    print(f"{len(pairs)} of {len(part)} unedited pictures match another one. Look at them:")
    for name, others in pairs:
        print(f"  {name}: {' '.join(others)}")

    originals = random.Random(0).sample(part, count)
    known, own_clusters = matcher.fingerprint(originals), {cluster_of[p.id] for p in originals}
    strangers = [post for post in everything if cluster_of[post.id] not in own_clusters]
    flagged = matcher.overlap(strangers, known).picture
    print(f"Fingerprints flag {flagged.sum()} of {len(strangers)} strangers.")

    print(f"\n{'edit':12}{'archive':>9}{'wrong':>7}{'link':>7}{'wrong':>7}{'overlap':>9}")
    table = []
    for edit, copies in edit_all(originals).items():
        truth = [cluster_of[post.id] for post in copies]
        results = [{cluster_of[one] for one in ids} for ids in search_all(archive, matcher, copies)]
        linked = matcher.link(originals + copies).pictures
        mixed = [{truth[i % count] for i, c in enumerate(linked) if c == one} for one in linked]
        table.append(
            [
                np.mean([own in clusters for own, clusters in zip(truth, results, strict=True)]),
                np.mean(
                    [bool(clusters - {own}) for own, clusters in zip(truth, results, strict=True)]
                ),
                np.mean([linked[row] == linked[count + row] for row in range(count)]),
                np.mean([len(clusters) > 1 for clusters in mixed[count:]]),
                matcher.overlap(copies, known).picture.mean(),
            ]
        )
        print_row(edit, table[-1])
    print_row("mean", np.mean(table, axis=0))


def print_row(name, figures):
    print("{:12}{:9.3f}{:7.3f}{:7.3f}{:7.3f}{:9.3f}".format(name, *figures), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=["mediaeval", "flickr8k"])
    parser.add_argument("--part", choices=["tuning", "report"], default="report")
    parser.add_argument("--originals", type=int, default=100)
    given = parser.parse_args()
    everything = distinct_pictures(given.data, given.set)
    with tempfile.TemporaryDirectory() as folder:
        archive = Archive(folder, create=True)
        archive.add(everything)
        measure(archive, everything, everything[given.part == "report" :: 2], given.originals)


if __name__ == "__main__":
    main()
