"""The settings of `aligned`. The catalog imports this file, so it loads nothing heavy."""

from pydantic import Field

from verimodal.core.settings import Settings


class AlignedSettings(Settings):
    encoder: str = "google/siglip2-base-patch16-224"
    length: int = Field(default=256, ge=64)
    """How many tokens the encoder reads, in windows of 64. The n-grams read further."""
