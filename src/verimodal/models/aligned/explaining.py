"""The words, regions and concepts behind one post's score."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image

from verimodal.core.post import Box
from verimodal.core.result import Concept, Region, Word
from verimodal.features.cleaning import clean
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.features.pixels import open_for_encoding
from verimodal.features.specs import PictureFeature, TextFeature
from verimodal.models.aligned.content import Content
from verimodal.models.aligned.scorer import Evidence, Scorer
from verimodal.models.occlusion import CELLS, strongest_regions, word_weights

_MOST_PICTURES_MAPPED = 2
_CONCEPTS_SHOWN = 5
_SMALLEST_CONCEPT_WEIGHT = 0.15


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
    """Each cell is greyed and the picture encoded again, so of many pictures few are mapped.

    Hiding cells from SigLIP's pooling head alone is cheaper, but does not foretell this effect.
    """
    if (pictures := content.pictures) is None:
        return []
    alone = [scorer.score(replace(content, pictures=picture[None])) for picture in pictures]
    whole, found = scorer.score(content), []
    for at in sorted(np.argsort(alone)[-_MOST_PICTURES_MAPPED:]):
        index = post.picture_indexes(0)[at]
        image = open_for_encoding(post.posts[0].images[index])
        embeddings = extractor.embed_images(feature, [greyed(image, [cell]) for cell in CELLS])
        changed, lost = pictures.copy(), []
        for embedding in embeddings:
            changed[at] = embedding
            lost.append(whole - scorer.score(replace(content, pictures=changed)))
        found += strongest_regions(index, lost)
    return found


def greyed(image: Image.Image, boxes: Iterable[Box]) -> Image.Image:
    covered = image.copy()
    for box in boxes:
        left, top, right, bottom = np.rint(np.multiply(box, image.size * 2)).astype(int).tolist()
        covered.paste("grey", (left, top, right, bottom))
    return covered


def concepts(scorer: Scorer, content: Content, picture_indexes: list[int]) -> list[Concept]:
    found = _tone(scorer, content)
    if content.pictures is not None:
        for index, picture in zip(picture_indexes, content.pictures, strict=True):
            found += _looks(scorer, replace(content, pictures=picture[None]), index)
    # Each picture's part in the score is its share of their mean.
    for concept in found:
        concept.weight /= 1 if concept.picture is None else len(picture_indexes)
    return sorted(found, key=lambda concept: -abs(concept.weight))[:_CONCEPTS_SHOWN]


def _looks(scorer: Scorer, alone: Content, index: int) -> list[Concept]:
    """The bank's part of the score, divided among the concepts of the side to which it leans."""
    assert alone.pictures is not None
    space, weight = scorer.bank.pictures, scorer.contributions(alone)[Evidence.PICTURE_CONCEPTS]
    parts = weight * space.shares(alone.pictures, suspicious=weight > 0)
    return [
        Concept(name=one.name, description=one.description, picture=index, weight=part)
        for one, part in zip(space.concepts, parts, strict=True)
        if abs(part) >= _SMALLEST_CONCEPT_WEIGHT
    ]


def _tone(scorer: Scorer, content: Content) -> list[Concept]:
    """The nearest suspicious tone. No ordinary one is named: any vivid claim is near a caption."""
    space, weight = scorer.bank.texts, scorer.contributions(content)[Evidence.TEXT_CONCEPTS]
    if content.windows is None or weight < _SMALLEST_CONCEPT_WEIGHT:
        return []
    nearest = space.concepts[int(space.shares(content.windows, suspicious=True).argmax())]
    return [
        Concept(name=nearest.name, description=nearest.description, picture=None, weight=weight)
    ]
