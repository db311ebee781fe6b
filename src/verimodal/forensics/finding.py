"""The one result type of every forensic signal."""

from dataclasses import dataclass

from PIL import Image

from verimodal.core.result import Signal


@dataclass(frozen=True)
class Finding:
    signal: Signal
    overlay: Image.Image | None = None
    """An opaque RGB picture of the whole upright photograph, shown over it or in its place."""


class NotApplicable(Exception):
    """A signal can say nothing about this picture. The message completes "Not applicable: "."""
