"""Which earlier picture of the queue a new one repeats, by the matcher's own test."""

import json
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef, Post
from verimodal.data.images import digest
from verimodal.features.extractor import Extractor
from verimodal.features.specs import PictureFeature
from verimodal.matching.clusters import SHORTLIST_COSINE
from verimodal.matching.geometry import same_picture
from verimodal.matching.pictures import View, collect_pictures
from verimodal.matching.sketch import Sketch
from verimodal.matching.vectors import best_rows
from verimodal.server.queue.database import Database
from verimodal.server.queue.files import PostFiles

_CANDIDATES = 4
_SKETCHES_KEPT = 100


class Folding:
    """A fold is named by the digest of its first picture. Used by the scoring thread alone."""

    def __init__(
        self, database: Database, files: PostFiles, extractor: Extractor, feature: PictureFeature
    ) -> None:
        self._database, self._files = database, files
        self._extractor, self._feature = extractor, feature
        self._earlier: list[tuple[str, ImageRef]] = []
        self._vectors: list[NDArray[np.float32]] = []
        self._sketch = lru_cache(_SKETCHES_KEPT)(Sketch.of)

    def folds(self, posts: Sequence[Post]) -> list[dict[int, str]]:
        """For each post, the fold of each readable picture, by its index."""
        self._load_if_changed()
        digests = {ref: key for post in posts for ref in post.images if (key := _digest(ref))}
        new = tuple(ref for ref, key in digests.items() if self._fold_of(key) is None)
        found = collect_pictures([Post("new", images=new)], self._extractor, self._feature)
        for key, views in found.views.items():
            self._add(key, next(filter(None, map(self._repeated, views)), key), views)
        fold_of = {ref: fold for ref, key in digests.items() if (fold := self._fold_of(key))}
        return [
            {index: fold_of[ref] for index, ref in enumerate(post.images) if ref in fold_of}
            for post in posts
        ]

    def _fold_of(self, key: str) -> str | None:
        rows = self._database.rows("SELECT fold FROM views WHERE digest = ?", key)
        return rows[0]["fold"] if rows else None

    def _repeated(self, view: View) -> str | None:
        if not self._vectors:
            return None
        cosines = np.array(self._vectors) @ view.vector
        for row in best_rows(cosines, SHORTLIST_COSINE, _CANDIDATES):
            fold, ref = self._earlier[int(row)]
            if same_picture(self._sketch(view.ref), self._sketch(ref)):
                return fold
        return None

    def _add(self, key: str, fold: str, views: list[View]) -> None:
        file = self._files.file_name(views[0].ref)
        rows = [(key, fold, file, json.dumps(v.ref.crop), v.vector.tobytes()) for v in views]
        with self._database.transaction() as connection:
            connection.executemany("INSERT INTO views VALUES (?, ?, ?, ?, ?)", rows)
        self._earlier += [(fold, view.ref) for view in views]
        self._vectors += [view.vector for view in views]

    def _load_if_changed(self) -> None:
        """At the start, and after posts have been removed."""
        if self._database.rows("SELECT count(*) FROM views")[0][0] == len(self._earlier):
            return
        self._earlier, self._vectors = [], []
        for row in self._database.rows("SELECT * FROM views"):
            crop = json.loads(row["crop"])
            ref = ImageRef(row["file"], self._files.folder / row["file"], crop and tuple(crop))
            self._earlier.append((row["fold"], ref))
            self._vectors.append(np.frombuffer(row["vector"], dtype=np.float32))


def _digest(ref: ImageRef) -> str | None:
    try:
        return digest(ref)
    except PictureError:
        return None
