"""What makes pictures and claims findable: computed outside any transaction, stored within one."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verimodal.archive import index
from verimodal.archive.database import Encoders
from verimodal.core.post import Box, ImageRef, Post
from verimodal.features.extractor import Extractor
from verimodal.matching.landmarks import mark_all
from verimodal.matching.pictures import collect_pictures
from verimodal.matching.vectors import Codes, quantise


class IndexedView(NamedTuple):
    crop: Box | None
    code: Codes
    landmarks: bytes


@dataclass
class Indexer:
    extractor: Extractor
    encoders: Encoders
    views: dict[str, list[IndexedView]] = field(default_factory=dict)
    """By the picture's digest."""
    claims: dict[str, Codes] = field(default_factory=dict)

    def encode_pictures(self, pictures: Collection[ImageRef]) -> None:
        """A picture that cannot be decoded gets no views."""
        if not pictures:
            return
        feature = self.extractor.pin(self.encoders.picture)
        self.encoders = self.encoders.model_copy(update={"picture": feature})
        carrier = Post("", images=tuple(pictures))
        found = collect_pictures([carrier], self.extractor, feature, announce=False)
        views = [(digest, view) for digest, own in found.views.items() for view in own]
        marks = mark_all([view for _, view in views], self.extractor)
        self.views |= {digest: [] for digest in found.views}
        for (digest, view), record in zip(views, marks, strict=True):
            indexed = IndexedView(view.ref.crop, quantise([view.vector]), record.tobytes())
            self.views[digest].append(indexed)

    def encode_claims(self, claims: Collection[str]) -> None:
        if not claims:
            return
        feature = self.extractor.pin(self.encoders.claim)
        self.encoders = self.encoders.model_copy(update={"claim": feature})
        vectors = self.extractor.embed_texts(feature, list(claims))
        self.claims.update(zip(claims, (quantise([vector]) for vector in vectors), strict=True))

    def store_views(self, db: sqlite3.Connection, digests: Collection[str]) -> None:
        insert = "INSERT INTO views (picture, crop, landmarks) VALUES (?, ?, ?)"
        codes = {}
        for digest in digests:
            for view in self.views.get(digest, []):
                added = db.execute(insert, (digest, json.dumps(view.crop), view.landmarks))
                codes[added.lastrowid or 0] = view.code
        index.append(db, "views", codes)

    def store_claims(self, db: sqlite3.Connection, numbers: Mapping[str, int]) -> None:
        index.append(db, "claims", {number: self.claims[text] for text, number in numbers.items()})
