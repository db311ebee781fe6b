"""LIWC: counts of word categories, and a random forest."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.specs import Feature, PlainText
from verimodal.models.base import Explanation, Model, ModelState
from verimodal.models.baselines.lexicon import Lexicon
from verimodal.models.baselines.settings import LiwcSettings
from verimodal.models.occlusion import word_weights
from verimodal.training.job import Fit, TrainingJob

_LEAF = -1
_SUREST = 0.995
_MOST_LEAVES = 4096


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in a row, since scikit-learn itself stores a forest by pickle."""

    roots: NDArray[np.int32]
    children: NDArray[np.int32]
    columns: NDArray[np.int32]
    thresholds: NDArray[np.float64]
    fake_shares: NDArray[np.float64]

    @classmethod
    def of(cls, fitted: Any) -> "Forest":
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [np.c_[tree.children_left, tree.children_right] for tree in trees]
        moved = [np.where(c == _LEAF, _LEAF, c + at) for c, at in zip(children, roots, strict=True)]
        return cls(
            roots.astype(np.int32),
            np.concatenate(moved).astype(np.int32),
            np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value[:, 0, -1] for tree in trees]),
        )

    def votes(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        nodes, rows = np.tile(self.roots, (len(values), 1)), np.arange(len(values))[:, None]
        while True:
            goes_right = values[rows, self.columns[nodes]] > self.thresholds[nodes]
            following = self.children[nodes, goes_right.astype(int)]
            # A child stands after its parent, so a damaged forest cannot go round in circles.
            if not (onward := following > nodes).any():
                return np.asarray(self.fake_shares[nodes].mean(axis=1))
            nodes = np.where(onward, following, nodes)


class Liwc(Model[LiwcSettings]):
    _lexicon: Lexicon
    _forest: Forest

    def features(self) -> dict[str, Feature]:
        return {"text": PlainText()}

    def fit(self, job: TrainingJob) -> Fit:
        from sklearn.ensemble import RandomForestClassifier

        own = self.settings.dictionary
        self._lexicon = Lexicon.read(Path(own).expanduser()) if own else Lexicon.open_default()
        values = self._lexicon.measure(post.text for post in job.posts.posts)
        train, validation = ~job.is_validation, np.flatnonzero(job.is_validation)
        forest = RandomForestClassifier(
            self.settings.trees, max_leaf_nodes=_MOST_LEAVES, random_state=job.seed, n_jobs=-1
        )
        self._forest = Forest.of(forest.fit(values[train], job.is_fake[train]))
        return Fit(validation, self._log_odds(values[validation]))

    def score(self, posts: EncodedPosts) -> NDArray[np.float64]:
        return self._score_texts([post.text for post in posts.posts])

    def _score_texts(self, texts: list[str]) -> NDArray[np.float64]:
        return self._log_odds(self._lexicon.measure(texts))

    def _log_odds(self, values: NDArray[np.float32]) -> NDArray[np.float64]:
        shares = self._forest.votes(values).clip(1 - _SUREST, _SUREST)
        return np.asarray(np.log(shares / (1 - shares)))

    def explain(self, post: EncodedPosts, extractor: Extractor) -> Explanation:
        return Explanation(words=word_weights(post.posts[0].text, self._score_texts))

    def parameters(self) -> int:
        return len(self._forest.thresholds)

    def state(self) -> ModelState:
        lexicon = json.dumps(self._lexicon.categories).encode()
        return ModelState({**asdict(self._forest), "lexicon": np.frombuffer(lexicon, np.uint8)})

    def restore(self, state: ModelState) -> None:
        arrays = dict(state.arrays)
        self._lexicon = Lexicon(json.loads(arrays.pop("lexicon").tobytes()))
        self._forest = Forest(**arrays)
