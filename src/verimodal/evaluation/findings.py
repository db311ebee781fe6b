"""What an audit holds: the same fields in Python, `--json` and the report."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal

from pydantic import BaseModel, Field, InstanceOf

from verimodal.core.post import ImageRef, Post

_EXCERPT = 200


class Shortcut(BaseModel):
    """How well the label follows from one fact that says nothing about a post's truth."""

    name: str
    description: str
    auc: float
    """By grouped cross-validation, each picture counting once."""
    coverage: float
    """The share of labelled posts that have this fact."""
    flagged: bool


class Case(BaseModel):
    """One instance of a finding, such as one repeated picture, with all its posts' ids."""

    detail: str
    posts: list[str]
    text: str
    picture: str | None
    ref: InstanceOf[ImageRef] | None = Field(default=None, exclude=True, repr=False)

    @property
    def file_name(self) -> str | None:
        """The picture's name without its folders, for where space is short."""
        return PurePath(self.picture).name if self.picture else None

    @classmethod
    def of(cls, detail: str, posts: Sequence[Post], ref: ImageRef | None = None) -> "Case":
        return cls(
            detail=detail,
            posts=[post.id for post in posts],
            text=posts[0].text[:_EXCERPT],
            picture=ref.name if ref else None,
            ref=ref,
        )


class Finding(BaseModel):
    name: str
    title: str
    level: Literal["warning", "note"] = "warning"
    summary: str
    advice: str
    cases: list[Case] = []
    """The weightiest first."""


class Audit(BaseModel):
    posts: int
    fakes: int
    reals: int
    with_picture: int
    distinct_pictures: int
    events: int
    groups: int
    """Sets of posts with no picture, text or event in common: the independent evidence."""
    findings: list[Finding]
    shortcuts: list[Shortcut]
    """Every fact that could be tried, flagged or not, strongest first."""

    def warnings(self) -> list[str]:
        """The audit in brief."""
        return [finding.summary for finding in self.findings if finding.level == "warning"]


def count_posts(cases: Iterable[Case]) -> int:
    return len({post for case in cases for post in case.posts})


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
