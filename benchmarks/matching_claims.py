"""What the archive's threshold for the same claim finds, and what it lets in.

    python benchmarks/matching_claims.py DATA [--part tuning]

The pairs in matching_claims.tsv are model-written. Tweets and captions are real. Every other
query is for choosing the threshold, and the rest for the report.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np

from verimodal.archive.search import SAME_CLAIM_COSINE
from verimodal.core.post import Post
from verimodal.data.reading import ReadOptions, read
from verimodal.features.extractor import Extractor
from verimodal.matching.settings import MatchSettings
from verimodal.matching.texts import claim_of, cluster_texts

TWEETS = 1500


def embed(extractor, texts):
    posts = [Post("", claim_of(text)) for text in texts]
    encoded = extractor.encode(posts, {"claim": MatchSettings().claim_feature})
    return np.stack([encoded.text("claim", row) for row in range(len(posts))])


def written_pairs(extractor):
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    claims, *variants = zip(*(line.split("\t") for line in lines), strict=True)
    vectors = embed(extractor, claims[1:])
    for name, *texts in variants:
        yield f"model-written: {name}", (vectors * embed(extractor, texts)).sum(axis=1)


def tweets(extractor, data):
    """One tweet of each group of near-identical ones, searched for among the others."""
    posts = read(data / "mediaeval", ReadOptions(pictures_only=True))
    distinct = dict(zip(cluster_texts([post.text for post in posts]), posts, strict=True))
    distinct.pop(-1)
    sample = random.Random(0).sample(list(distinct.values()), TWEETS)
    vectors = embed(extractor, [post.text for post in sample])
    cosines = vectors @ vectors.T - 2 * np.eye(TWEETS)
    events, pictures = np.array([(post.event, post.images[0].name) for post in sample]).T
    same_event, same_picture = events == events[:, None], pictures == pictures[:, None]
    for name, among in {
        "a tweet with its picture": same_picture,
        "one of its event with another picture": same_event & ~same_picture,
        "one of another event": ~same_event,
    }.items():
        best = np.where(among, cosines, -1).max(axis=1)
        yield f"MediaEval: {name}", best[best > -0.9]


def captions(extractor, data):
    by_picture = defaultdict(list)
    options = ReadOptions(columns={"text": "caption"}, image_root=data / "flickr8k" / "images")
    for post in read(data / "flickr8k" / "captions.txt", options):
        if claim_of(post.text):
            by_picture[post.images[0].name].append(post.text)
    first, second = (embed(extractor, [own[n] for own in by_picture.values()]) for n in (0, 1))
    cosines = first @ second.T
    yield "Flickr8k: another person's caption", cosines.diagonal()
    yield "Flickr8k: the next picture's caption", np.roll(cosines, -1, axis=1).diagonal()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["tuning", "report"], default="report")
    given, extractor = parser.parse_args(), Extractor()
    is_report = given.part == "report"
    thresholds = [SAME_CLAIM_COSINE] if is_report else [0.6, 0.65, 0.7, 0.75, 0.8, 0.85]
    print(f"{'share matched at':52}{'n':>5}", *(f"{value:6.2f}" for value in thresholds))
    data = given.data
    for source in (written_pairs(extractor), tweets(extractor, data), captions(extractor, data)):
        for name, cosines in source:
            part = cosines[is_report::2]
            print(f"{name:52}{len(part):5}", *(f"{(part >= t).mean():6.3f}" for t in thresholds))


if __name__ == "__main__":
    main()
