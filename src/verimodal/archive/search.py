"""Finding the earlier posts with a picture or a claim, and choosing the few worth showing."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verimodal.archive import index
from verimodal.archive.rows import read_entries, read_picture
from verimodal.core.result import Match
from verimodal.matching.clusters import SHORTLIST_COSINE
from verimodal.matching.geometry import same_picture
from verimodal.matching.landmarks import Suspect
from verimodal.matching.pictures import View
from verimodal.matching.sketch import Sketch

SAME_CLAIM_COSINE = 0.7

_SHORTLIST = 1500
_POSTS_SHOWN = 5
_LIKELY_COPY_COSINE = 0.7
_OPENED_REGARDLESS = 2
_GLANCES_IN_A_WALK = 20
_OPENED_IN_A_WALK = 3


class _Candidate(NamedTuple):
    date: str
    """Sorts in time, with undated posts last."""
    post: int
    label: str | None
    owner: int
    """The view or claim through which the post was shortlisted."""
    cosine: float


def search_claim(db: sqlite3.Connection, vector: NDArray[np.float32]) -> list[Match]:
    [cosines] = index.nearest(db, "claims", vector[None], SAME_CLAIM_COSINE, _SHORTLIST)
    candidates = _candidates(db, "posts.claim", "posts", cosines)
    return [
        _match(db, one, kind="text", score=min(round(one.cosine, 2), 1))
        for one in _choose(candidates[:_POSTS_SHOWN], candidates, iter)
    ]


def search_picture(db: sqlite3.Connection, views: Sequence[View]) -> list[Match]:
    """The posts with a copy of one picture. The caller fills in `Match.picture`."""
    verifier = _Verifier(db, views)
    tables = "views JOIN post_pictures USING (picture) JOIN posts ON posts.number = post"
    candidates = _candidates(db, "views.number", tables, verifier.cosines)
    nearest = list(islice(verifier.walk(candidates), _POSTS_SHOWN))
    if not nearest:
        return []
    near = set(islice(verifier.cosines, _GLANCES_IN_A_WALK))
    likely = [one for one in candidates if one.owner in near or one.cosine >= _LIKELY_COPY_COSINE]
    return [
        _match(
            db,
            one,
            kind="picture",
            score=round(verifier.scores[one.owner], 2),
            archived_picture=verifier.digests[one.owner],
        )
        for one in _choose(nearest, likely, verifier.walk)
    ]


class _Query:
    def __init__(self, view: View) -> None:
        self.view = view

    @cached_property
    def sketch(self) -> Sketch:
        return Sketch.of(self.view.ref)

    @cached_property
    def suspect(self) -> Suspect:
        return Suspect(self.sketch)


class _Verifier:
    """Glances at many archived pictures through their landmarks, and opens only a few."""

    def __init__(self, db: sqlite3.Connection, views: Sequence[View]) -> None:
        self._db = db
        vectors = np.stack([view.vector for view in views])
        shortlists = index.nearest(db, "views", vectors, SHORTLIST_COSINE, _SHORTLIST)
        pairs = [
            (cosine, owner, query)
            for query, shortlist in zip(map(_Query, views), shortlists, strict=True)
            for owner, cosine in shortlist.items()
        ]
        self.cosines: dict[int, float] = {}
        """By archived view, highest first."""
        self._queries: dict[int, _Query] = {}
        for cosine, owner, query in sorted(pairs, key=lambda pair: -pair[0]):
            self.cosines.setdefault(owner, cosine)
            self._queries.setdefault(owner, query)
        self.scores: dict[int, float] = {}
        self.digests: dict[int, str] = {}
        self._opened = 0

    def walk(self, candidates: Sequence[_Candidate]) -> Iterator[_Candidate]:
        """The candidates that prove to be copies, as far as a bounded effort finds them."""
        glances, opened = len(self.scores) + _GLANCES_IN_A_WALK, self._opened + _OPENED_IN_A_WALK
        for one in candidates:
            if (
                one.owner not in self.scores
                and len(self.scores) < glances
                and self._opened < opened
            ):
                self.scores[one.owner] = self._verify(one.owner)
            if self.scores.get(one.owner):
                yield one

    def _verify(self, owner: int) -> float:
        query = self._queries[owner]
        row = self._db.execute("SELECT * FROM views WHERE number = ?", (owner,)).fetchone()
        self.digests[owner] = row["picture"]
        if row["picture"] == query.view.digest:
            return 1.0
        marks = np.frombuffer(row["landmarks"], dtype=np.uint8)
        is_last_hope = len(self.scores) < _OPENED_REGARDLESS and not any(self.scores.values())
        if not is_last_hope and not query.suspect.fits(marks):
            return 0.0
        self._opened += 1
        whole, crop = read_picture(self._db, row["picture"]), json.loads(row["crop"])
        assert whole, "a view is deleted with its picture"
        archived = Sketch.of(replace(whole, crop=tuple(crop) if crop else None))
        return same_picture(query.sketch, archived) or 0.0


def _candidates(
    db: sqlite3.Connection, owner: str, tables: str, cosines: Mapping[int, float]
) -> list[_Candidate]:
    """The posts of the shortlisted views or claims: the nearest first, then the earliest."""
    rows = db.execute(
        f"SELECT coalesce(date, 'undated'), posts.number, label, {owner} FROM {tables} "
        f"WHERE {owner} IN (SELECT value FROM json_each(?))",
        (json.dumps(list(cosines)),),
    )
    found = (_Candidate(date, post, label, own, cosines[own]) for date, post, label, own in rows)
    return sorted(found, key=_nearest_first)


def _choose(
    nearest: Sequence[_Candidate],
    candidates: Sequence[_Candidate],
    confirm: Callable[[Sequence[_Candidate]], Iterator[_Candidate]],
) -> list[_Candidate]:
    """The nearest post and the earliest under each label; then more near ones, if there is room."""
    by_label: dict[str | None, list[_Candidate]] = {}
    for one in sorted(candidates):
        by_label.setdefault(one.label, []).append(one)
    earliest = [one for own in by_label.values() for one in islice(confirm(own), 1)]
    chosen: dict[int, _Candidate] = {}
    for one in (*nearest[:1], *earliest, *nearest):
        if len(chosen) < _POSTS_SHOWN:
            chosen.setdefault(one.post, one)
    return sorted(chosen.values(), key=_nearest_first)


def _nearest_first(candidate: _Candidate) -> tuple[float, str, int]:
    return -candidate.cosine, candidate.date, candidate.post


def _match(db: sqlite3.Connection, candidate: _Candidate, **evidence: Any) -> Match:
    [entry] = read_entries(db, "WHERE number = ?", candidate.post)
    return Match(**entry.model_dump(exclude={"event", "pictures"}), picture=None, **evidence)
