"""The figures of docs/aligned.md: `python benchmarks/aligned_accuracy.py DATA [PART...]`.

DATA holds fakeddit-sample, mediaeval, flickr8k and weibo. The first run fills the feature cache.
"""

import argparse
import csv
import io
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from verimodal.core import metrics
from verimodal.core.post import ImageRef, Post
from verimodal.data.reading import ReadOptions, read
from verimodal.detection.detector import Detector
from verimodal.evaluation.groups import fake_labels
from verimodal.features.pixels import open_for_encoding
from verimodal.models.aligned.content import PICTURE, TEXT, Content
from verimodal.models.aligned.explaining import greyed
from verimodal.models.occlusion import CELLS
from verimodal.workflows import builtin
from verimodal.workflows.train import TrainOptions, train

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from screenshots import KINDS, make_screenshot

SIX_PHRASES = {
    "a photoshopped fake image.": 1 / 4,
    "a meme.": 1 / 4,
    "a digital artwork.": 1 / 4,
    "an unbelievable viral picture.": 1 / 4,
    "a news photograph.": -1 / 2,
    "a photo taken with a phone.": -1 / 2,
}
POSTS_EXPLAINED = 30
SCREENSHOTS = 40


def show(title, **figures):
    print(f"{title}:", ", ".join(f"{k} {v:.3f}" for k, v in figures.items() if v is not None))


def show_evaluation(title, result):
    show(title, accuracy=result.accuracy, auc=result.auc, ece=result.calibration_error)
    print(f"  {result.posts:,} posts; {result.intervals}")


def read_fakeddit(data):
    columns = {"text": "clean_title", "label": "2_way_label", "image": "local_image_path"}
    return read(data / "fakeddit-sample/posts.csv", ReadOptions(columns=columns, fake_label="0"))


def read_flickr(data):
    """Each photograph with its first caption."""
    with (data / "flickr8k/captions.txt").open(encoding="utf-8") as file:
        captions = {row["image"]: row["caption"] for row in reversed(list(csv.DictReader(file)))}
    return [
        Post(name, text, (ImageRef.from_path(data / "flickr8k/images" / name),))
        for name, text in sorted(captions.items())
    ]


def contents(detector, posts):
    encoded = detector.extractor.encode(posts, detector.model.pinned)
    return [Content.of(encoded, row) for row in range(len(posts))]


def fakeddit(data):
    show_evaluation(
        "Fakeddit", train(read_fakeddit(data), options=TrainOptions(folds=5)).evaluation
    )


def weibo(data):
    posts = [replace(post, images=()) for post in read(data / "weibo")]
    result = train(posts, options=TrainOptions(split="official")).evaluation
    show_evaluation("Weibo's text, new test posts", result)
    show(
        "Weibo's text, all test posts", accuracy=result.all_posts.accuracy, auc=result.all_posts.auc
    )


def mediaeval(data):
    detector = builtin.build(builtin.read_mediaeval(data / "mediaeval"))
    result = detector.evaluation
    posts, p_fake, weights = result.cases.posts, result.cases.p_fake, result.cases.links.weights()
    is_fake, events = fake_labels(posts), np.array([post.event for post in posts])
    print(f"MediaEval: {len(posts):,} posts; {result.per_picture.intervals}")

    found = contents(detector, posts)
    phrases = detector.extractor.embed_texts(detector.model.pinned[TEXT], list(SIX_PHRASES))
    direction = np.array(list(SIX_PHRASES.values())) @ np.concatenate(phrases)
    six = np.array([one.picture_vector @ direction for one in found])
    for title, scores in (("aligned", p_fake), ("six phrases", six)):
        within = {
            event: metrics.auc(*(values[events == event] for values in (is_fake, scores, weights)))
            for event in np.unique(events)
        }
        show(f"Per-picture AUC, {title}", pooled=metrics.auc(is_fake, scores, weights), **within)
    show("The card", **{figure.name: figure.value for figure in detector.manifest.figures})
    show_consistency("MediaEval", detector, found, events, weights)


def show_consistency(title, detector, found, groups, weights):
    """Each text with its own pictures, and with those of five posts of other groups."""
    chance, pairs = np.random.default_rng(0), []
    for row, content in enumerate(found):
        if content.windows is not None:
            strangers = groups != groups[row]
            others = chance.choice(len(found), 5, p=weights * strangers / weights[strangers].sum())
            for other in (row, *others):
                value = detector.model.consistency(replace(content, pictures=found[other].pictures))
                pairs.append((other == row, value, weights[row] / (1 if other == row else 5)))
    columns = [np.array(column) for column in zip(*pairs, strict=True)]
    show(
        f"Consistency, {title}", auc=metrics.auc(*columns), ece=metrics.calibration_error(*columns)
    )


def screenshots(posts, *, with_photograph):
    made = []
    for number, post in enumerate(posts[:SCREENSHOTS]):
        photograph = open_for_encoding(post.images[0]) if with_photograph else None
        kind, file = KINDS[number % len(KINDS)], io.BytesIO()
        make_screenshot(photograph, post.text, kind=kind, dark=number % 3 == 0).image.save(
            file, "PNG"
        )
        made.append(replace(post, images=(ImageRef(post.id, file.getvalue()),)))
    return made


def ordinary(data):
    """How often the built-in detector calls honest posts fake."""
    detector, photographs = Detector.load(), read_flickr(data)
    for title, posts in {
        "Flickr8k": photographs,
        "Flickr8k, pictures alone": [replace(post, text="") for post in photographs],
        "Flickr8k, captions alone": [replace(post, images=()) for post in photographs],
        "Screenshots of Flickr8k posts": screenshots(photographs, with_photograph=True),
        "Screenshots of their captions": screenshots(photographs, with_photograph=False),
        "Fakeddit's true titles alone": [
            replace(post, images=()) for post in read_fakeddit(data) if post.label == "real"
        ],
    }.items():
        verdicts = [result.verdict for result in detector.predict(posts)]
        show(title, likely_fake=verdicts.count("likely_fake") / len(posts))
    count = len(photographs)
    found = contents(detector, photographs)
    show_consistency("Flickr8k", detector, found, np.arange(count), np.ones(count))


def evidence(data):
    """Really remove what the built-in detector names, on posts that it has never seen."""
    detector, chance = Detector.load(), np.random.default_rng(0)
    posts = [post for post in read_fakeddit(data) if len(post.text.split()) >= 6]
    moves = defaultdict(list)
    for row in chance.choice(len(posts), POSTS_EXPLAINED, replace=False):
        for kind, pair in removals(detector, posts[row], chance).items():
            moves[kind].append(pair)
    for kind, pairs in moves.items():
        named, random = np.array(pairs).T
        show(
            f"Log-odds moved by {kind}, {len(pairs)} posts",
            named=np.abs(named).mean(),
            random=np.abs(random).mean(),
            named_moves_more=np.mean(np.abs(named) > np.abs(random)),
            direction_right=np.mean(named > 0),
        )


def removals(detector, post, chance):
    """What the score loses, in the stated direction, without the named things and random ones."""
    model, extractor = detector.model, detector.extractor
    encoded = extractor.encode([post], model.pinned)
    content, whole = Content.of(encoded, 0), model.score(encoded)[0]
    explanation, moves = model.explain(encoded, extractor), {}

    def without_words(spans):
        text = post.text
        for start, end in sorted(spans, reverse=True):
            text = text[:start] + text[end:]
        return model.score(extractor.encode([replace(post, text=text)], model.pinned))[0]

    def without_boxes(boxes):
        image = greyed(open_for_encoding(post.images[0]), boxes)
        pictures = np.stack(extractor.embed_images(model.pinned[PICTURE], [image]))
        return model.score_content(replace(content, pictures=pictures))

    ends = np.cumsum([len(word) + 1 for word in post.text.split(" ")])
    words = list(zip([0, *ends[:-1]], ends - 1, strict=True))
    for kind, named, everything, without in (
        ("words", explanation.words[:2], words, without_words),
        ("regions", explanation.regions, CELLS, without_boxes),
    ):
        if named:
            sign = np.sign(named[0].weight)
            named = [one for one in named if np.sign(one.weight) == sign]
            parts = [one.box if kind == "regions" else (one.start, one.end) for one in named]
            count = sum(len(one.word.split()) if kind == "words" else 1 for one in named)
            random = [everything[at] for at in chance.choice(len(everything), count, replace=False)]
            moves[kind] = [sign * (whole - without(removed)) for removed in (parts, random)]
    return moves


PARTS = {part.__name__: part for part in (fakeddit, mediaeval, weibo, ordinary, evidence)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}; default: all")
    arguments = parser.parse_args()
    for name in arguments.parts or PARTS:
        PARTS[name](arguments.data)
