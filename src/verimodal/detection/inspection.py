"""A result with the pictures that a page shows beside it."""

from dataclasses import dataclass

from PIL import Image

from verimodal.core.result import Result


@dataclass
class PictureView:
    index: int
    """Its place among the post's pictures. An unreadable picture has no view."""
    name: str
    image: Image.Image
    """Upright and whole, even where only a crop of it was scored."""
    overlays: dict[str, Image.Image]
    """By signal name. Each covers the whole of `image`, at any size."""


@dataclass
class Inspection:
    result: Result
    text: str
    """The text that was scored, which `result.words` index. It may come from a screenshot."""
    pictures: list[PictureView]
