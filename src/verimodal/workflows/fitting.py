"""The steps of fitting one model to one split, which `train` and `compare` share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import log
from verimodal.data.splits import Split
from verimodal.detection.usable import text_features
from verimodal.evaluation.groups import fake_labels
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.specs import Feature
from verimodal.matching.links import Links
from verimodal.training.calibration import (
    DEFAULT_PRECISION,
    Calibration,
    HeldOut,
    calibrate,
    expected_prevalence,
)
from verimodal.training.job import Fit, TrainingJob


def pin_features(
    wanted: Mapping[str, Feature],
    posts: Sequence[Post],
    settings: Mapping[str, Any],
    extractor: Extractor,
) -> tuple[dict[str, Feature], list[str]]:
    """The features at their encoders' revisions, and warnings about the posts' script."""
    features = {name: extractor.pin(feature) for name, feature in wanted.items()}
    warnings = []
    for feature in text_features(features).values():
        if mismatch := extractor.script_warning(feature, [post.text for post in posts]):
            if settings.keys().isdisjoint(("text_encoder", "encoder")):
                raise InputError(
                    f"{mismatch} Name it with --text-encoder, or name this one to keep it."
                )
            warnings.append(mismatch)
            log.warning("%s", mismatch)
    return features, warnings


def training_job(
    encoded: EncodedPosts, links: Links, split: Split, seed: int, extractor: Extractor
) -> TrainingJob:
    rows = np.concatenate([split.train, split.validation])
    posts = encoded.subset(rows)
    return TrainingJob(
        posts=posts,
        is_fake=fake_labels(posts.posts),
        is_validation=np.arange(len(rows)) >= len(split.train),
        groups=split.groups[rows],
        weights=links.subset(rows).weights(),
        seed=seed,
        extractor=extractor,
    )


def calibrated(
    job: TrainingJob, fit: Fit, precision: float = DEFAULT_PRECISION
) -> tuple[HeldOut, Calibration]:
    rows = fit.held_out_rows
    held_out = HeldOut(fit.held_out_scores, job.is_fake[rows], job.weights[rows])
    prevalence = expected_prevalence(job.is_fake, job.weights, job.groups)
    return held_out, calibrate(held_out, prevalence, precision)
