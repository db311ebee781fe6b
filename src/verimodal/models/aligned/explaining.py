"""The words, regions and concepts behind one post's score."""

from dataclasses import replace

import numpy as np

from verimodal.core.result import Concept, Region, Word
from verimodal.features.cleaning import clean
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.pixels import open_for_encoding
from verimodal.features.specs import PictureFeature, TextFeature
from verimodal.models.aligned.concepts import ConceptSpace
from verimodal.models.aligned.content import Content, Vectors
from verimodal.models.aligned.scorer import Evidence, Holds, Scorer
from verimodal.models.occlusion import grid_masks, strongest_regions, word_weights

_MOST_PICTURES_MAPPED = 4
_CONCEPTS_SHOWN = 5
_SMALLEST_CONCEPT_WEIGHT = 0.1


def words(
    scorer: Scorer, content: Content, extractor: Extractor, feature: TextFeature
) -> list[Word]:
    def score_texts(texts: list[str]) -> list[float]:
        embedded = extractor.embed_texts(feature, texts)
        return [
            scorer.score(Content(text, windows if clean(text, "links") else None, content.pictures))
            for text, windows in zip(texts, embedded, strict=True)
        ]

    return word_weights(content.text, score_texts)


def regions(
    scorer: Scorer,
    content: Content,
    post: EncodedPosts,
    extractor: Extractor,
    feature: PictureFeature,
) -> list[Region]:
    """Each picture costs an encoding, so of many only those that score highest are mapped."""
    if (pictures := content.pictures) is None:
        return []
    alone = [scorer.score(replace(content, pictures=picture[None])) for picture in pictures]
    found = []
    for at in sorted(np.argsort(alone)[-_MOST_PICTURES_MAPPED:]):
        index = post.picture_indexes(0)[at]
        image = open_for_encoding(post.posts[0].images[index])
        changed, without = pictures.copy(), []
        for changed[at] in extractor.embed_hidden(feature, image, grid_masks()):
            without.append(scorer.score(replace(content, pictures=changed)))
        found += strongest_regions(index, scorer.score(content) - np.array(without))
    return found


def concepts(scorer: Scorer, content: Content, picture_indexes: list[int]) -> list[Concept]:
    """The bank's part of the score, divided among the concepts of the side to which it leans."""
    mix, centres = scorer.weights.mix[Holds.of(content)], scorer.weights.centres

    def fired(
        space: ConceptSpace, kind: Evidence, embeddings: Vectors, picture: int | None, of: int
    ) -> list[Concept]:
        lean = space.log_odds(embeddings).mean() - centres[kind]
        weights = mix[kind] * lean / of * space.shares(embeddings, suspicious=lean > 0)
        return [
            Concept(name=one.name, description=one.description, picture=picture, weight=weight)
            for one, weight in zip(space.concepts, weights, strict=True)
            if abs(weight) * of >= _SMALLEST_CONCEPT_WEIGHT
        ]

    found = []
    if content.windows is not None:
        found += fired(scorer.bank.texts, Evidence.TEXT_CONCEPTS, content.windows, None, 1)
    if content.pictures is not None:
        space, count = scorer.bank.pictures, len(picture_indexes)
        for index, picture in zip(picture_indexes, content.pictures, strict=True):
            found += fired(space, Evidence.PICTURE_CONCEPTS, picture[None], index, count)
    return sorted(found, key=lambda concept: -abs(concept.weight))[:_CONCEPTS_SHOWN]
