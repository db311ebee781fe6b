"""What the queue keeps and what the API says about it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from verimodal.archive.entries import Judgement
from verimodal.core.limits import MAX_TEXT_CHARACTERS
from verimodal.core.post import Box
from verimodal.core.result import Verdict
from verimodal.core.settings import Settings
from verimodal.server.limits import MAX_NOTE_CHARACTERS


def _inside_the_picture(box: Box) -> Box:
    left, top, right, bottom = box
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise ValueError("a crop is left, top, right and bottom, as fractions from 0 to 1")
    return box


Crop = Annotated[Box, AfterValidator(_inside_the_picture)]


class Job(BaseModel):
    id: str
    name: str
    created: datetime
    total: int
    done: int
    failed: int = Field(description="How many of the done posts have an error and no score.")
    warnings: list[str]


class JobList(BaseModel):
    jobs: list[Job] = Field(description="The newest first.")
    paused: str | None = Field(description="Why nothing can be scored at the moment, if so.")


class Decision(Settings):
    label: Judgement
    note: str = Field("", max_length=MAX_NOTE_CHARACTERS)


class Correction(Settings):
    text: str = Field(max_length=MAX_TEXT_CHARACTERS)
    crops: dict[int, Crop] = Field({}, description="By picture index.")


class Claim(BaseModel):
    """One text with one picture. Copies of it in the queue are decided together."""

    id: str = Field(description="Also its id in the archive, once it is decided.")
    post_id: str
    text: str = Field(description="Its start, if the text is long.")
    picture: int | None = Field(description="The index of its first readable picture.")
    copies: int
    p_fake: float | None
    verdict: Verdict | None
    error: str | None
    seen_before: bool = Field(description="Whether the archive held a match when it was scored.")
    decision: Decision | None
    decided_at: datetime | None


class Fold(BaseModel):
    """The claims that share a picture, riskiest first."""

    id: str
    total: int = Field(description="How many of its claims pass the filter.")
    claims: list[Claim]


class Counts(BaseModel):
    """Claims in the whole queue, whatever the filter."""

    open: int
    fake: int
    real: int
    unclear: int


class QueuePage(BaseModel):
    counts: Counts
    total: int = Field(description="How many folds pass the filter.")
    folds: list[Fold]


class Paging(BaseModel):
    offset: int = Field(default=0, ge=0, le=10**9)
    limit: int = Field(default=50, ge=1, le=1000)


class QueueFilter(Paging):
    status: Literal["open", "decided", "fake", "real", "unclear", "all"] = "open"
    only: Literal["likely_fake", "uncertain", "likely_real", "seen_before", "failed"] | None = None
    search: str = Field("", max_length=500, description="Words in the text, the id or the note.")
    fold: str | None = None
    per_fold: int = Field(5, ge=1, le=1000)
