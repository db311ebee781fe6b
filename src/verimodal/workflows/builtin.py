"""Rebuild the detector that ships in the package: `python -m verimodal.workflows.builtin DATA`."""

import argparse
import logging
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from verimodal.core.errors import VerimodalError
from verimodal.core.metrics import class_scores
from verimodal.core.post import ImageRef, Post
from verimodal.data.reading import ReadOptions, read
from verimodal.detection.detector import BUILT_IN
from verimodal.detection.manifest import Figure
from verimodal.evaluation.groups import fake_labels
from verimodal.evaluation.results import Evaluation
from verimodal.workflows.train import TrainedDetector, TrainOptions, train

POSTS_PER_PICTURE = 10
OPTIONS = TrainOptions(
    folds=5,
    precision=0.85,
    data_name="Tweets of the MediaEval 2016 development set (Boididou et al. 2018, Apache-2.0), "
    f"at most {POSTS_PER_PICTURE} for each picture",
)
LIMITS = [
    "It does not check facts, and knows nothing of where a picture came from.",
    "A plain photograph under a false claim looks like any other, so it never says likely real.",
    "It mostly judges a picture's look: an honest meme, artwork or spectacular photograph can "
    "score high, and a careful forgery low.",
    "It learned from mostly English tweets about 15 events of 2012 to 2015, which hold no "
    "machine-generated pictures. It says little about text alone.",
]


def read_mediaeval(folder: Path) -> list[Post]:
    """A few posts of each picture, in file order: a viral picture's thousands teach no more."""
    posts = read(folder, ReadOptions(edition="2016", pictures_only=True), labels="required")
    uses: Counter[ImageRef] = Counter()
    kept = []
    for row in random.Random(OPTIONS.seed).sample(range(len(posts)), len(posts)):
        if any(uses[picture] < POSTS_PER_PICTURE for picture in posts[row].images):
            uses.update(posts[row].images)
            kept.append(row)
    return [replace(posts[row], split=None) for row in sorted(kept)]


def build(posts: Sequence[Post], options: TrainOptions = OPTIONS) -> TrainedDetector:
    detector = train(posts, options=options)
    figures = [*detector.manifest.figures, *_more_figures(detector.evaluation)]
    detector.manifest = detector.manifest.model_copy(
        update={"limits": LIMITS, "says_real": False, "reads_screenshots": True, "figures": figures}
    )
    return detector


def _more_figures(evaluation: Evaluation) -> list[Figure]:
    """Most events hold fakes alone, so a pooled figure partly tells events apart."""
    values = {"AUC per picture, within events": evaluation.within_event_auc}
    for event in evaluation.events:
        values[f"AUC per picture, within {event.event}"] = event.per_picture.auc
    if cases := evaluation.cases:
        called = [verdict == "likely_fake" for verdict in cases.verdicts]
        scores = class_scores(fake_labels(cases.posts), called, cases.links.weights())
        values["precision of likely_fake per picture"] = scores.precision
        values["recall of likely_fake per picture"] = scores.recall
    return [Figure(name=name, value=value) for name, value in values.items() if value is not None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the image-verification-corpus folder")
    parser.add_argument("--out", type=Path, default=BUILT_IN)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        build(read_mediaeval(arguments.data)).save(arguments.out)
    except VerimodalError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
