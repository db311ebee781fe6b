"""A post: some text, some pictures, and what is known about it."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

Label = Literal["fake", "real"]
Part = Literal["train", "validation", "test"]
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the upright picture."""


@dataclass(frozen=True, slots=True)
class ImageRef:
    """A picture that has not been opened yet: a file, or a file's bytes."""

    name: str
    """What messages call it. Never a feature: names often hold the label."""
    content: Path | bytes = field(repr=False)
    crop: Box | None = None

    @classmethod
    def from_path(cls, path: str | Path) -> "ImageRef":
        return cls(str(path), Path(path))


@dataclass(frozen=True, slots=True)
class Post:
    id: str
    text: str = ""
    images: tuple[ImageRef, ...] = ()
    label: Label | None = None
    event: str | None = None
    date: datetime | None = None
    """In UTC."""
    split: Part | None = None
    source: str | None = None
    warnings: tuple[str, ...] = ()
    """What the reader noticed about this post. They are passed on to its result."""
    error: str | None = None
    """Why the post cannot be used, such as text over the limit."""
    urls: tuple[str, ...] = ()
    """Pictures that are yet to be downloaded."""
