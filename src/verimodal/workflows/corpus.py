"""Labelled posts made ready for one model: encoded once, linked, and fitted on any split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from verimodal.core.post import Post
from verimodal.core.progress import log
from verimodal.data.splits import Split
from verimodal.detection import screenshots
from verimodal.detection.detector import Detector
from verimodal.detection.manifest import Manifest, TrainingSummary
from verimodal.detection.usable import emptiness
from verimodal.features.encoded import EncodedPosts
from verimodal.features.specs import Feature
from verimodal.matching.links import Links
from verimodal.matching.matcher import Matcher
from verimodal.models import catalog
from verimodal.workflows.fitting import calibrated, pin_features, training_job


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
        features, warnings = pin_features(wanted, posts, settings, extractor)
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
        model = catalog.find(self.model).build(self.settings)
        model.pinned = self.features
        job = training_job(self.encoded, self.links, split, seed, self.matcher.extractor)
        fit = model.fit(job)
        held_out, calibration = calibrated(job, fit, precision)
        encoded, rows = job.posts, range(len(job.posts))
        pictures = self.links.subset(np.r_[split.train, split.validation]).pictures
        manifest = Manifest(
            made_with=version("verimodal"),
            model=self.model,
            settings=model.settings.model_dump(mode="json"),
            features=self.features,
            calibration=calibration,
            training=TrainingSummary(
                data=data,
                posts=len(rows),
                fakes=int(job.is_fake.sum()),
                with_text=sum(map(encoded.has_text, rows)),
                with_picture=sum(bool(encoded.picture_digests(row)) for row in rows),
                distinct_pictures=len({picture for own in pictures for picture in own}),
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
