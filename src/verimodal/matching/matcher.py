"""The one matcher behind splits, audits, a detector's fingerprints and the archive."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from verimodal.core.post import Post
from verimodal.core.progress import progress
from verimodal.features.extractor import Extractor
from verimodal.matching import landmarks, texts
from verimodal.matching.clusters import SHORTLIST_COSINE, cluster_pictures
from verimodal.matching.fingerprints import Fingerprints, Overlap, short_hashes
from verimodal.matching.links import Links
from verimodal.matching.pictures import View, collect_pictures
from verimodal.matching.settings import MatchSettings
from verimodal.matching.sketch import Sketch
from verimodal.matching.vectors import best_rows, quantise, restore

__all__ = ["MatchSettings", "Matcher"]

_FINGERPRINTS_TRIED = 10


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
        pictures = collect_pictures(posts, self.extractor, feature, announce=False)
        views = [view for own in pictures.views.values() for view in own]
        carried = Counter(
            (key, post.label)
            for post, own in zip(posts, pictures.of_posts, strict=True)
            for key in set(own.values())
        )
        labels = [(carried[key, "fake"], carried[key, "real"]) for key in pictures.views]
        owners = [row for row, own in enumerate(pictures.views.values()) for _ in own]
        return Fingerprints(
            encoder=self.extractor.pin(feature) if views else None,
            files=short_hashes(pictures.views),
            labels=np.array(labels, dtype=np.int32).reshape(-1, 2),
            owners=np.array(owners, dtype=np.int32),
            vectors=quantise([v.vector for v in views]) if views else np.empty((0, 0), np.int8),
            landmarks=landmarks.mark_all(views, self.extractor),
            # Sorted by value, so that their order says nothing about the texts.
            texts=np.unique(texts.sign([post.text for post in posts])[1], axis=0),
            events=np.unique(short_hashes({_event(post) for post in posts} - {""})),
        )

    def overlap(self, posts: Sequence[Post], fingerprints: Fingerprints) -> Overlap:
        """Which posts repeat something of the fingerprinted ones. In doubt, they do.

        Pictures are encoded by the encoder that made the fingerprints, whatever the settings say.
        """
        repeated = self._known_pictures(posts, fingerprints)
        labels = [fingerprints.labels[sorted(rows)].sum(axis=0) for rows in repeated]
        return Overlap(
            picture=np.array([bool(rows) for rows in repeated], dtype=np.bool_),
            picture_fake_share=np.array(
                [fake / (fake + real) if fake + real else np.nan for fake, real in labels]
            ),
            text=texts.find_known([post.text for post in posts], fingerprints.texts),
            event=np.isin(short_hashes(map(_event, posts)), fingerprints.events),
        )

    def _known_pictures(self, posts: Sequence[Post], known: Fingerprints) -> list[set[int]]:
        """For each post, the rows of the fingerprinted pictures that it repeats."""
        if known.encoder is None:
            return [set() for _ in posts]
        pictures = collect_pictures(posts, self.extractor, known.encoder, announce=False)
        vectors = restore(known.vectors)

        def originals(view: View) -> Iterator[int]:
            if len(rows := best_rows(vectors @ view.vector, SHORTLIST_COSINE, _FINGERPRINTS_TRIED)):
                copy = landmarks.Suspect(Sketch.of(view.ref))
                yield from (known.owners[row] for row in rows if copy.fits(known.landmarks[row]))

        row_of_file = {file: row for row, file in enumerate(known.files)}
        found: dict[str, set[int]] = {}
        with progress("Looking for training pictures", len(pictures.views)) as advance:
            for key, file in zip(pictures.views, short_hashes(pictures.views), strict=True):
                if file in row_of_file:
                    found[key] = {row_of_file[file]}
                else:
                    found[key] = {row for view in pictures.views[key] for row in originals(view)}
                advance(1)
        return [{row for key in own.values() for row in found[key]} for own in pictures.of_posts]


def _event(post: Post) -> str:
    return (post.event or "").strip().casefold()
