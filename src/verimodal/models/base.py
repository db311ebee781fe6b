"""What every model provides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from verimodal.core.result import Concept, Region, Word
from verimodal.core.settings import Settings
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.specs import Feature
from verimodal.training.job import Fit, TrainingJob

SettingsT = TypeVar("SettingsT", bound=Settings)


@dataclass
class ModelState:
    """All that a model has learned. It holds no training text."""

    arrays: dict[str, NDArray[Any]]
    values: dict[str, Any] = field(default_factory=dict)


@dataclass
class Explanation:
    """Why a model scored one post as it did. Weights are in the units of its score."""

    consistency: float | None = None
    similarity: float | None = None
    attention: dict[str, float] | None = None
    words: list[Word] | None = None
    regions: list[Region] | None = None
    concepts: list[Concept] | None = None


class Learner(ABC, Generic[SettingsT]):
    """All that `compare` needs of a model."""

    settings_class: ClassVar[type[Settings]] = Settings
    """For a model outside the catalog."""

    def __init__(self, settings: SettingsT) -> None:
        self.settings = settings
        self.pinned = dict(self.features())
        """`features()` at the encoders' revisions, once a detector has fixed those."""

    @abstractmethod
    def features(self) -> Mapping[str, Feature]:
        """The features that it reads, under the names by which it asks for them."""

    @abstractmethod
    def fit(self, job: TrainingJob) -> Fit: ...

    @abstractmethod
    def score(self, posts: EncodedPosts) -> NDArray[np.float64]:
        """Each post's uncalibrated log-odds of being fake, whatever its batch-mates."""

    def parameters(self) -> int | None:
        """How many numbers were fitted."""
        return None


class Model(Learner[SettingsT]):
    """A learner that can be a detector."""

    @abstractmethod
    def explain(self, post: EncodedPosts, extractor: Extractor) -> Explanation:
        """Explain the only post of `post`. Pictures are numbered as in `Post.images`."""

    @abstractmethod
    def state(self) -> ModelState: ...

    @abstractmethod
    def restore(self, state: ModelState) -> None: ...
