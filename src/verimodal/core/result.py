"""What a detector says about one post: the same fields in Python, JSON, files and HTTP."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, JsonValue

from verimodal.core.post import Box

Verdict = Literal["likely_fake", "likely_real", "uncertain"]


class Word(BaseModel):
    """`text[start:end]`. `weight` is the log-odds of fake lost when it is taken out."""

    word: str
    start: int
    end: int
    weight: float


class Region(BaseModel):
    """Part of a picture. `weight` is the log-odds of fake lost when it is hidden."""

    picture: int
    box: Box
    weight: float


class Concept(BaseModel):
    """A described look or tone that fits the post. `picture` is null for one of the text."""

    name: str
    description: str
    picture: int | None
    weight: float


class Signal(BaseModel):
    """A forensic or provenance finding. `flagged` is null if not applicable or not measured."""

    name: str
    picture: int
    flagged: bool | None
    detail: str
    facts: dict[str, JsonValue] = {}


class Match(BaseModel):
    """An earlier post. `picture` is the index of the checked post's picture that matched."""

    id: str
    kind: Literal["picture", "text"]
    picture: int | None
    score: float
    text: str
    label: Literal["fake", "real", "unclear"] | None
    date: datetime | None
    source: str | None
    note: str | None = None
    archived_picture: str | None = None
    """The SHA-256 under which the archive keeps the earlier post's picture."""


class Screenshot(BaseModel):
    """A picture taken for a screenshot: the part that was scored, and the words read from it."""

    picture: int
    crop: Box | None
    text: str | None


class Result(BaseModel):
    id: str
    p_fake: float | None = None
    verdict: Verdict | None = None
    reason: str | None = None
    warnings: list[str] = []
    error: str | None = None

    consistency: float | None = None
    similarity: float | None = None
    attention: dict[str, float] | None = None
    words: list[Word] | None = None
    regions: list[Region] | None = None
    concepts: list[Concept] | None = None
    signals: list[Signal] | None = None
    screenshots: list[Screenshot] | None = None
    matches: list[Match] | None = None
    searched: int | None = None
    """How many archived posts were searched for `matches`."""


FIELDS_WITHOUT_EVIDENCE = ("id", "p_fake", "verdict", "reason", "warnings", "error")
