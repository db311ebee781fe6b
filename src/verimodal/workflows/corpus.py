"""Labelled posts made ready for one model: encoded once, linked, and fitted on any split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from verimodal.core.errors import InputError
from verimodal.core.post import Post
from verimodal.core.progress import log
from verimodal.data.splits import Split
from verimodal.detection import screenshots
from verimodal.detection.detector import Detector
from verimodal.detection.manifest import Manifest, TrainingSummary
from verimodal.detection.usable import emptiness, text_features
from verimodal.evaluation.groups import fake_labels
from verimodal.features.encoded import EncodedPosts
from verimodal.features.specs import Feature
from verimodal.matching.links import Links
from verimodal.matching.matcher import Matcher
from verimodal.models import catalog
from verimodal.training.calibration import HeldOut, calibrate, expected_prevalence
from verimodal.training.job import TrainingJob


@dataclass
class Corpus:
    model: str
    settings: Mapping[str, Any]
    features: dict[str, Feature]
    matcher: Matcher
    encoded: EncodedPosts
    links: Links
    warnings: list[str]

    @property
    def posts(self) -> Sequence[Post]:
        return self.encoded.posts

    @classmethod
    def prepare(
        cls, posts: Sequence[Post], model: str, settings: Mapping[str, Any], matcher: Matcher
    ) -> "Corpus":
        extractor = matcher.extractor
        wanted = catalog.find(model).build(settings).features()
        features = {name: extractor.pin(feature) for name, feature in wanted.items()}
        warnings = []
        for feature in text_features(features).values():
            if mismatch := extractor.script_warning(feature, [post.text for post in posts]):
                if not any(name.endswith("encoder") for name in settings):
                    raise InputError(
                        f"{mismatch} Name it with --text-encoder, or name this one to keep it."
                    )
                warnings.append(mismatch)
                log.warning("%s", mismatch)

        encoded = extractor.encode(posts, features)
        causes = [emptiness(encoded, row) for row in range(len(posts))]
        unusable = [f"{post.id}: {why}" for post, why in zip(posts, causes, strict=True) if why]
        encoded = encoded.subset(row for row, why in enumerate(causes) if not why)
        damaged = [why for row in range(len(encoded)) for why in encoded.problems(row)]
        for found, what in (
            (unusable, "posts hold nothing to learn from and were left out"),
            (damaged, "pictures cannot be read, and their posts are used without them"),
        ):
            if found:
                warnings.append(f"{len(found):,} {what}.")
                log.warning("%s The first is %s", warnings[-1], found[0])
        links = matcher.link(encoded.posts)
        return cls(model, settings, features, matcher, encoded, links, warnings)

    def fit(self, split: Split, *, seed: int, precision: float, data: str) -> Detector:
        """Train and calibrate on all but the split's test posts."""
        rows = np.concatenate([split.train, split.validation])
        encoded, links = self.encoded.subset(rows), self.links.subset(rows)
        job = TrainingJob(
            posts=encoded,
            is_fake=fake_labels(encoded.posts),
            is_validation=np.arange(len(rows)) >= len(split.train),
            groups=split.groups[rows],
            weights=links.weights(),
            seed=seed,
            extractor=self.matcher.extractor,
        )
        model = catalog.find(self.model).build(self.settings)
        model.pinned = self.features
        fit = model.fit(job)
        held_out = HeldOut(
            fit.held_out_scores, job.is_fake[fit.held_out_rows], job.weights[fit.held_out_rows]
        )
        prevalence = expected_prevalence(job.is_fake, job.weights, job.groups)
        manifest = Manifest(
            made_with=version("verimodal"),
            model=self.model,
            settings=model.settings.model_dump(mode="json"),
            features=self.features,
            calibration=calibrate(held_out, prevalence, precision),
            training=TrainingSummary(
                data=data,
                posts=len(rows),
                fakes=int(job.is_fake.sum()),
                with_text=sum(map(encoded.has_text, range(len(rows)))),
                with_picture=sum(map(bool, links.pictures)),
                distinct_pictures=len({picture for own in links.pictures for picture in own}),
                groups=len(np.unique(job.groups)),
                split=split.kind,
                seed=seed,
                chosen=fit.chosen,
                history=fit.history,
                warnings=self.warnings,
            ),
            reads_screenshots=not self._has_screenshots,
        )
        fingerprints = self.matcher.fingerprint(encoded.posts)
        return Detector(manifest, model, held_out, fingerprints, self.matcher.extractor)

    @cached_property
    def _has_screenshots(self) -> bool:
        return screenshots.are_common(self.posts, self.matcher.extractor)
