"""Fitting one model on every split with every seed. Each run is stored as it ends."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError
from scipy.special import expit

from verimodal.core.errors import InputError
from verimodal.core.files import replacing
from verimodal.core.progress import describe_seconds, log
from verimodal.data.splits import Split
from verimodal.detection.usable import emptiness
from verimodal.evaluation.comparison import Outcome
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.specs import FEATURE_VERSION, Feature
from verimodal.workflows.compare.arena import Arena
from verimodal.workflows.compare.contenders import Contender
from verimodal.workflows.fitting import calibrated, training_job


class Run(BaseModel):
    """One fit. Its scores are for the split's test posts, in order."""

    model: str
    seed: int
    p_fake: list[float]
    uncalibrated: list[float]
    unscored: int
    """Posts that hold nothing for this model. They get training's share of fakes."""
    parameters: int | None
    seconds: float
    history: list[dict[str, float]]

    @property
    def was_still_improving(self) -> bool:
        losses = [epoch["validation_loss"] for epoch in self.history if "validation_loss" in epoch]
        return bool(losses) and losses[-1] == min(losses)


@dataclass
class Runner:
    arena: Arena
    extractor: Extractor
    folder: Path
    calibrate: bool

    def outcome(
        self, contender: Contender, features: dict[str, Feature]
    ) -> tuple[Outcome, list[str]]:
        """Also gives what a reader should know of its runs."""
        arena = self.arena
        encoded = cache(lambda: self._encode(features))
        p_fake = {seed: np.full(len(arena.posts), np.nan) for seed in range(contender.seeds)}
        runs = []
        for seed in p_fake:
            for fold, split in enumerate(arena.splits, start=1):
                run = self._stored_or_new(contender, features, encoded, split, seed)
                p_fake[seed][split.test] = run.p_fake if self.calibrate else run.uncalibrated
                runs.append(run)
                spent = describe_seconds(run.seconds)
                log.info("%s, seed %d, fold %d: %s.", contender.name, seed, fold, spent)
        outcome = Outcome(
            p_fake,
            parameters=runs[0].parameters,
            seconds=float(np.mean([run.seconds for run in runs])),
            history=runs[0].history,
        )
        remarks = []
        if (
            unscored := sum(run.unscored for run in runs[: len(arena.splits)])
            - arena.empty_test_posts
        ):
            remarks.append(
                f"it reads nothing of {unscored:,} of the test posts, which get training's share "
                "of fakes."
            )
        if cut_short := sum(run.was_still_improving for run in runs):
            remarks.append(f"the last epoch was the best in {cut_short} of {len(runs)} runs.")
        return outcome, remarks

    def _encode(self, features: Mapping[str, Feature]) -> EncodedPosts:
        used = set(self.arena.used.tolist())
        posts = [
            post if row in used else replace(post, text="", images=())
            for row, post in enumerate(self.arena.posts)
        ]
        return self.extractor.encode(posts, features)

    def _stored_or_new(
        self,
        contender: Contender,
        features: dict[str, Feature],
        encoded: Callable[[], EncodedPosts],
        split: Split,
        seed: int,
    ) -> Run:
        shaping = [
            *(version("verimodal"), FEATURE_VERSION, contender.identity, seed, self.arena.digest),
            [feature.model_dump() for feature in features.values()],
            [self.extractor.device, self.extractor.precision],
            [rows.tolist() for rows in (split.train, split.validation, split.test, split.groups)],
        ]
        file = self.folder / f"{hashlib.sha256(json.dumps(shaping).encode()).hexdigest()[:32]}.json"
        with suppress(FileNotFoundError, ValidationError):
            return Run.model_validate_json(file.read_bytes())
        run = self._run(contender, features, encoded(), split, seed)
        with replacing(file) as partial:
            partial.write_text(run.model_dump_json(), "utf-8")
        return run

    def _run(
        self,
        contender: Contender,
        features: dict[str, Feature],
        encoded: EncodedPosts,
        split: Split,
        seed: int,
    ) -> Run:
        usable = np.array([not emptiness(encoded, row) for row in range(len(encoded))])
        train, validation = (
            split.train[usable[split.train]],
            split.validation[usable[split.validation]],
        )
        if any(len({encoded.posts[row].label for row in rows}) < 2 for rows in (train, validation)):
            raise InputError(
                f"Too few posts hold what '{contender.name}' reads: its training and validation "
                "posts each need both classes. Leave this model out."
            )
        model = contender.build()
        model.pinned = features
        own = replace(split, train=train, validation=validation)
        job = training_job(encoded, self.arena.links, own, seed, self.extractor)
        started, scored = time.monotonic(), usable[split.test]
        fit = model.fit(job)
        scores = np.asarray(model.score(encoded.subset(split.test[scored])), np.float64)
        if scores.shape != (scored.sum(),) or not np.isfinite(scores).all():
            raise InputError(f"'{contender.name}' must give one finite score for each post.")
        seconds = time.monotonic() - started
        p_fake, uncalibrated = np.full((2, len(scored)), self.arena.fake_share(split))
        p_fake[scored] = calibrated(job, fit)[1].probabilities(scores)
        uncalibrated[scored] = expit(scores)
        return Run(
            model=contender.name,
            seed=seed,
            p_fake=p_fake.tolist(),
            uncalibrated=uncalibrated.tolist(),
            unscored=int((~scored).sum()),
            parameters=model.parameters(),
            seconds=seconds,
            history=fit.history,
        )
