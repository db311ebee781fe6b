"""What the archive gives back."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

Judgement = Literal["fake", "real", "unclear"]


class Entry(BaseModel):
    """An archived post. `pictures` are SHA-256 digests, which `Archive.picture` takes."""

    id: str
    text: str
    label: Judgement | None
    date: datetime | None
    source: str | None
    event: str | None
    note: str | None
    pictures: list[str]


class Added(BaseModel):
    """What became of the posts given to `Archive.add`."""

    ids: list[str | None] = []
    """Each post's id in the archive; null for one that was skipped."""
    added: int = 0
    updated: int = 0
    """Posts that were there, and now have another label or note."""
    unchanged: int = 0
    skipped: int = 0
    warnings: list[str] = []


class Exported(BaseModel):
    table: str
    posts: int
    """Those labelled fake or real, which `table` holds."""
    undecided_table: str | None
    undecided: int
