"""The trained model: six pieces of evidence, weighed into log-odds. It needs NumPy alone."""

from dataclasses import asdict, dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np

from verimodal.models.aligned.bank import Described
from verimodal.models.aligned.concepts import ConceptSpace
from verimodal.models.aligned.content import Content, Floats, Vectors
from verimodal.models.aligned.ngrams import Hashes, hash_ngrams, ngram_vector
from verimodal.models.base import ModelState


class Evidence(IntEnum):
    PICTURE_CONCEPTS = 0
    TEXT_CONCEPTS = 1
    AGREEMENT = 2
    PICTURE_PROBE = 3
    TEXT_PROBE = 4
    NGRAMS = 5


class Holds(IntEnum):
    """What a post holds. Each case has its own weights, since one part may repeat the other."""

    BOTH = 0
    TEXT = 1
    PICTURES = 2

    @classmethod
    def of(cls, content: Content) -> "Holds":
        if content.pictures is None:
            return cls.TEXT
        return cls.PICTURES if content.windows is None else cls.BOTH


@dataclass(frozen=True)
class Weights:
    picture_probe: Vectors
    text_probe: Vectors
    ngram_hashes: Hashes
    ngram_probe: Vectors
    centres: Floats
    """The value at which each `Evidence` says nothing."""
    mix: Floats
    """(`Holds`, `Evidence`)."""
    neutral_text: Vectors
    consistency_line: Floats


@dataclass(frozen=True)
class Bank:
    pictures: ConceptSpace
    texts: ConceptSpace

    def evidence(self, content: Content) -> Floats:
        """The evidence that needs no training. The rest, and what the post lacks, is NaN."""
        values = np.full(len(Evidence), np.nan)
        if content.pictures is not None:
            values[Evidence.PICTURE_CONCEPTS] = self.pictures.log_odds(content.pictures).mean()
        if content.windows is not None:
            values[Evidence.TEXT_CONCEPTS] = self.texts.log_odds(content.windows).mean()
        text, picture = content.text_vector, content.picture_vector
        if text is not None and picture is not None:
            values[Evidence.AGREEMENT] = text @ picture
        return values


@dataclass(frozen=True)
class Scorer:
    bank: Bank
    weights: Weights

    def score(self, content: Content) -> float:
        return float(self.contributions(content).sum())

    def contributions(self, content: Content) -> Floats:
        """What each `Evidence` adds to the log-odds. A missing part adds nothing."""
        weights, values = self.weights, self.bank.evidence(content)
        if (picture := content.picture_vector) is not None:
            values[Evidence.PICTURE_PROBE] = picture @ weights.picture_probe
        if (text := content.text_vector) is not None:
            values[Evidence.TEXT_PROBE] = text @ weights.text_probe
            places, value = ngram_vector(hash_ngrams(content.text), weights.ngram_hashes)
            values[Evidence.NGRAMS] = value * weights.ngram_probe[places].sum()
        return np.asarray(np.nan_to_num(values - weights.centres) * weights.mix[Holds.of(content)])

    def state(self) -> ModelState:
        """The concepts go with it, so that a later bank leaves this detector as it is."""
        spaces = {"pictures": self.bank.pictures, "texts": self.bank.texts}
        directions = {f"concepts_of_{name}": space.directions for name, space in spaces.items()}
        concepts = {name: list(map(asdict, space.concepts)) for name, space in spaces.items()}
        return ModelState(asdict(self.weights) | directions, concepts)

    @classmethod
    def from_state(cls, state: ModelState) -> Self:
        def space(name: str) -> ConceptSpace:
            concepts = [Described(**values) for values in state.values[name]]
            return ConceptSpace(concepts, state.arrays[f"concepts_of_{name}"])

        weights = Weights(**{field.name: state.arrays[field.name] for field in fields(Weights)})
        return cls(Bank(space("pictures"), space("texts")), weights)
