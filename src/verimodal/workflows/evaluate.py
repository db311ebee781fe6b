"""Measuring a stored detector on labelled posts, leaving out those that it has seen."""

from collections.abc import Sequence

from verimodal.core.post import Post
from verimodal.core.progress import log, progress
from verimodal.detection.detector import Detector, in_batches
from verimodal.evaluation.audit import audit
from verimodal.evaluation.figures import measure
from verimodal.evaluation.results import Evaluation
from verimodal.evaluation.splitting import has_official_split
from verimodal.matching.matcher import Matcher, MatchSettings


def evaluate(
    detector: Detector,
    posts: Sequence[Post],
    *,
    whole: bool = False,
    budget: float = 0.05,
    seed: int = 0,
) -> Evaluation:
    """Where the posts have a split of their own, only its test part counts, unless `whole`."""
    notes = []
    if not whole and has_official_split(posts):
        total, posts = len(posts), [post for post in posts if post.split == "test"]
        notes.append(
            f"These are the {len(posts):,} test posts of the data's own split. "
            f"--all-splits takes all {total:,}."
        )
        log.info("%s", notes[0])
    extractor, known = detector.extractor, detector.fingerprints
    if extractor.cache:
        # In one go, for an estimate of the time and for the best batches.
        extractor.encode(posts, detector.model.pinned)
    results = []
    with progress("Scoring", len(posts)) as advance:
        for batch in in_batches(posts):
            results += detector.score(batch)
            advance(len(batch))
    settings = MatchSettings(picture_encoder=known.encoder.encoder) if known.encoder else None
    matcher = Matcher(extractor, settings)
    links, training = matcher.link(posts), detector.manifest.training
    return measure(
        posts,
        [result.p_fake for result in results],
        [result.verdict for result in results],
        links,
        matcher.overlap(posts, known),
        training_fake_share=training.fakes / training.posts,
        shortcuts=audit(posts, links).shortcuts,
        notes=notes,
        budget=budget,
        seed=seed,
    )
