"""How to read posts: what the user says about their data, and what the job needs from it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from verimodal.core.settings import Settings

DateOrder = Literal["dmy", "mdy", "ymd"]
Labels = Literal["required", "optional", "ignored"]


class ReadOptions(Settings):
    columns: dict[str, str] = Field(default_factory=dict)
    """The table's own name for a role, as in {"text": "title"}. An empty name turns it off."""
    fake_label: str | None = None
    image_root: Path | None = None
    edition: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    sheet: str | None = None
    pictures_only: bool = False
    download_images: bool = False
    allow_private_addresses: bool = False

    @field_validator("fake_label", "edition", mode="before")
    @classmethod
    def _numbers_as_text(cls, value: object) -> object:
        return str(value) if isinstance(value, int | float) else value


@dataclass(frozen=True, slots=True)
class Needs:
    """A fault in a column that the job does not need never stops it."""

    labels: Labels = "optional"
    dates: bool = True
