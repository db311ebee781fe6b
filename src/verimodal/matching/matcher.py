"""The one matcher behind splits, audits, a detector's fingerprints and the archive."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from verimodal.core.post import Post
from verimodal.core.progress import progress
from verimodal.core.settings import Settings
from verimodal.features.extractor import Extractor
from verimodal.features.specs import PictureFeature, TextFeature
from verimodal.matching import landmarks, sketch, texts
from verimodal.matching.clusters import SHORTLIST_COSINE, cluster_pictures
from verimodal.matching.fingerprints import Fingerprints, Overlap, short_hashes
from verimodal.matching.links import Links
from verimodal.matching.memo import Memo
from verimodal.matching.pictures import View, collect_pictures
from verimodal.matching.vectors import best_rows, quantise, restore

_CLAIM_TOKENS = 128
_FINGERPRINTS_TRIED = 10


class MatchSettings(Settings):
    picture_encoder: str = "facebook/dinov2-small"
    claim_encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

    @property
    def picture_feature(self) -> PictureFeature:
        return PictureFeature(kind="instance", encoder=self.picture_encoder)

    @property
    def claim_feature(self) -> TextFeature:
        return TextFeature(kind="sentence", encoder=self.claim_encoder, length=_CLAIM_TOKENS)


class Matcher:
    def __init__(self, extractor: Extractor, settings: MatchSettings | None = None) -> None:
        self.extractor = extractor
        self.settings = settings or MatchSettings()

    def link(self, posts: Sequence[Post]) -> Links:
        """Find the posts that share a picture, or an edited copy of it, or nearly the same text."""
        pictures = collect_pictures(posts, self.extractor, self.settings.picture_feature)
        cluster_of = cluster_pictures(pictures.views, self.extractor)
        return Links(
            [tuple(cluster_of[key] for key in own.values()) for own in pictures.of_posts],
            [tuple(own) for own in pictures.of_posts],
            texts.cluster_texts([post.text for post in posts]),
        )

    def fingerprint(self, posts: Sequence[Post]) -> Fingerprints:
        feature = self.settings.picture_feature
        pictures = collect_pictures(posts, self.extractor, feature)
        views = [view for own in pictures.views.values() for view in own]
        records = np.zeros((len(views), landmarks.LANDMARKS.itemsize), dtype=np.uint8)
        marks = Memo(self.extractor, "landmarks of pictures", landmarks, sketch)
        with progress("Fingerprinting pictures", len(views)) as advance:
            for row, view in enumerate(views):
                records[row] = marks.get(view.digest, landmarks.mark, view.ref)
                advance(1)
        return Fingerprints(
            encoder=self.extractor.pin(feature) if views else None,
            files=short_hashes(pictures.views),
            vectors=quantise([v.vector for v in views]) if views else np.empty((0, 0), np.int8),
            landmarks=records,
            # Sorted by value, so that their order says nothing about the texts.
            texts=np.unique(texts.sign([post.text for post in posts])[1], axis=0),
            events=np.unique(short_hashes({_event(post) for post in posts} - {""})),
        )

    def overlap(self, posts: Sequence[Post], fingerprints: Fingerprints) -> Overlap:
        """Which posts repeat something of the fingerprinted ones. In doubt, they do.

        Pictures are encoded by the encoder that made the fingerprints, whatever the settings say.
        """
        return Overlap(
            picture=self._has_known_picture(posts, fingerprints),
            text=texts.find_known([post.text for post in posts], fingerprints.texts),
            event=np.isin(short_hashes(map(_event, posts)), fingerprints.events),
        )

    def _has_known_picture(self, posts: Sequence[Post], known: Fingerprints) -> NDArray[np.bool_]:
        if known.encoder is None:
            return np.zeros(len(posts), dtype=np.bool_)
        pictures = collect_pictures(posts, self.extractor, known.encoder)
        vectors = restore(known.vectors)

        def is_copy(view: View) -> bool:
            rows = best_rows(vectors @ view.vector, SHORTLIST_COSINE, _FINGERPRINTS_TRIED)
            if not len(rows):
                return False
            copy = sketch.Sketch.of(view.ref)
            return any(landmarks.fits(known.landmarks[row], copy) for row in rows)

        seen = set()
        same_file = np.isin(short_hashes(pictures.views), known.files)
        with progress("Looking for training pictures", len(same_file)) as advance:
            for (key, views), is_same in zip(pictures.views.items(), same_file, strict=True):
                if is_same or any(map(is_copy, views)):
                    seen.add(key)
                advance(1)
        return np.array([not seen.isdisjoint(own.values()) for own in pictures.of_posts], np.bool_)


def _event(post: Post) -> str:
    return (post.event or "").strip().casefold()
