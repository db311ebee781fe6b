"""Posts with made-up embeddings, so that a test decides exactly what the features hold."""

import zlib
from dataclasses import dataclass

import numpy as np

from verimodal.core.post import Post
from verimodal.features.encoded import Contents, EncodedPosts
from verimodal.models.aligned.bank import PICTURE_CONCEPTS
from verimodal.models.aligned.model import Aligned
from verimodal.models.aligned.settings import AlignedSettings
from verimodal.training.job import TrainingJob

WIDTH = 48
SIGNAL, EVENT, SUSPICIOUS = np.eye(WIDTH, dtype=np.float32)[:3]
"""Directions that `noise` leaves free. The bank's suspicious pictures lie along the last."""
_SUSPICIOUS_PHRASES = {p for one in PICTURE_CONCEPTS if one.suspicious for p in one.phrases}


def noise(seed, rows=1):
    vectors = np.random.default_rng(seed).normal(0, WIDTH**-0.5, (rows, WIDTH))
    vectors[:, 2] *= 0.07
    vectors[:, -1] = 0
    return vectors.astype(np.float32)


@dataclass
class Made:
    fake: bool
    windows: np.ndarray | None = None
    pictures: np.ndarray | None = None
    text: str = "a post"
    group: int | None = None
    weight: float = 1.0


def encoded(made):
    contents = [
        Contents(
            {} if one.windows is None else {"text": str(row)},
            {at: f"{row} {at}" for at in range(0 if one.pictures is None else len(one.pictures))},
        )
        for row, one in enumerate(made)
    ]

    def picture(key):
        row, at = map(int, key.split())
        return made[row].pictures[at]

    readers = {"text": lambda key: made[int(key)].windows, "picture": picture}
    return EncodedPosts(
        [Post(str(row), one.text) for row, one in enumerate(made)], contents, readers
    )


class PhraseEncoder:
    def encode(self, posts, features, announce):
        def embed(phrase):
            lean = SUSPICIOUS * (phrase in _SUSPICIOUS_PHRASES)
            return 0.01 * noise(zlib.crc32(phrase.encode())) + 0.5 * lean + np.eye(WIDTH)[-1]

        return encoded([Made(False, embed(post.text).astype(np.float32)) for post in posts])


def labels(made):
    return np.array([one.fake for one in made])


def fitted(made, seed=0):
    groups = [-1 - row if one.group is None else one.group for row, one in enumerate(made)]
    weights = np.array([one.weight for one in made])
    unused = np.zeros(len(made), bool)
    model = Aligned(AlignedSettings())
    job = TrainingJob(
        encoded(made), labels(made), unused, np.array(groups), weights, seed, PhraseEncoder()
    )
    return model, model.fit(job)
