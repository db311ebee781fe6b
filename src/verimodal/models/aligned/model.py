"""`aligned`: SigLIP 2's features and described concepts, trusted as far as validation allows."""

from collections.abc import Mapping
from typing import cast

import numpy as np

from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.specs import Feature, PictureFeature, TextFeature
from verimodal.models.aligned import explaining
from verimodal.models.aligned.bank import PICTURE_CONCEPTS, TEXT_CONCEPTS
from verimodal.models.aligned.concepts import (
    PICTURE_SHARPNESS,
    TEXT_SHARPNESS,
    ConceptSpace,
    embed_phrases,
)
from verimodal.models.aligned.consistency import consistency
from verimodal.models.aligned.content import PICTURE, TEXT, Content, Floats
from verimodal.models.aligned.scorer import Bank, Scorer
from verimodal.models.aligned.settings import AlignedSettings
from verimodal.models.base import Explanation, Model, ModelState
from verimodal.training.job import Fit, TrainingJob


class Aligned(Model[AlignedSettings]):
    _scorer: Scorer

    def features(self) -> Mapping[str, Feature]:
        encoder, length = self.settings.encoder, self.settings.length
        return {
            TEXT: TextFeature(kind="aligned", encoder=encoder, length=length, cleaning="links"),
            PICTURE: PictureFeature(kind="aligned", encoder=encoder),
        }

    def fit(self, job: TrainingJob) -> Fit:
        from verimodal.models.aligned.fitting import fit_weights  # SciPy, which scoring is spared

        embedded = embed_phrases(PICTURE_CONCEPTS + TEXT_CONCEPTS, job.extractor, self._text)
        bank = Bank(
            pictures=ConceptSpace.of(PICTURE_CONCEPTS, embedded, PICTURE_SHARPNESS),
            texts=ConceptSpace.of(TEXT_CONCEPTS, embedded, TEXT_SHARPNESS),
        )
        weights, fit = fit_weights(job, bank, neutral_text=np.mean([*embedded.values()], axis=0))
        self._scorer = Scorer(bank, weights)
        return fit

    def score(self, posts: EncodedPosts) -> Floats:
        return np.array([self.score_content(Content.of(posts, row)) for row in range(len(posts))])

    def score_content(self, content: Content) -> float:
        return self._scorer.score(content)

    def consistency(self, content: Content) -> float | None:
        text, pictures = content.text_vector, content.picture_vector
        if text is None or pictures is None:
            return None
        weights = self._scorer.weights
        return consistency(text, pictures, weights.neutral_text, weights.consistency_line)

    def explain(self, post: EncodedPosts, extractor: Extractor) -> Explanation:
        scorer, content = self._scorer, Content.of(post, 0)
        explanation = Explanation(
            consistency=self.consistency(content),
            concepts=explaining.concepts(scorer, content, post.picture_indexes(0)),
        )
        if content.windows is not None:
            explanation.words = explaining.words(scorer, content, extractor, self._text)
        if content.pictures is not None:
            feature = cast(PictureFeature, self.pinned[PICTURE])
            explanation.regions = explaining.regions(scorer, content, post, extractor, feature)
        return explanation

    def parameters(self) -> int:
        weights = self._scorer.weights
        fitted = (weights.picture_probe, weights.text_probe, weights.ngram_probe, weights.mix)
        return sum(one.size for one in fitted)

    def state(self) -> ModelState:
        return self._scorer.state()

    def restore(self, state: ModelState) -> None:
        self._scorer = Scorer.from_state(state)

    @property
    def _text(self) -> TextFeature:
        return cast(TextFeature, self.pinned[TEXT])
