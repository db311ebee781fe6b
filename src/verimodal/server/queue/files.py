"""Queued posts as JSON, with one copy of each picture in a folder."""

import hashlib
from collections.abc import Container
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from verimodal.core.files import replacing
from verimodal.core.post import Box, ImageRef, Post


class _StoredPicture(BaseModel):
    name: str
    file: str
    crop: Box | None


class _StoredPost(BaseModel):
    id: str
    text: str
    images: list[_StoredPicture]
    event: str | None
    date: datetime | None
    source: str | None
    warnings: tuple[str, ...]
    error: str | None


_PLAIN_FIELDS = _StoredPost.model_fields.keys() - {"images"}


class PostFiles:
    """A file is named by its SHA-256, so no name from a request ever becomes a path."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def keep(self, ref: ImageRef) -> ImageRef:
        """The same picture, with its bytes in the folder."""
        if isinstance(ref.content, Path):
            return ref
        # Not `data.images.digest`, which refuses an oversized file: that must fail its post alone.
        path = self.folder / hashlib.sha256(ref.content).hexdigest()
        if not path.exists():
            with replacing(path) as partial:
                partial.write_bytes(ref.content)
        return replace(ref, content=path)

    def file_name(self, ref: ImageRef) -> str:
        content = self.keep(ref).content
        assert isinstance(content, Path)
        return content.name

    def dump(self, post: Post) -> str:
        images = [
            _StoredPicture(name=ref.name, file=self.file_name(ref), crop=ref.crop)
            for ref in post.images
        ]
        plain = {name: getattr(post, name) for name in _PLAIN_FIELDS}
        return _StoredPost(images=images, **plain).model_dump_json()

    def load(self, dumped: str) -> Post:
        stored = _StoredPost.model_validate_json(dumped)
        images = tuple(ImageRef(p.name, self.folder / p.file, p.crop) for p in stored.images)
        return Post(images=images, **stored.model_dump(include=_PLAIN_FIELDS))

    def delete_all_but(self, names: Container[str]) -> None:
        for path in self.folder.glob("*"):
            if path.name not in names:
                path.unlink()
