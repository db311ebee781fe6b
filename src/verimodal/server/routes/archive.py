"""The archive of earlier posts."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from verimodal.archive.entries import Added, Entry, Judgement
from verimodal.core.errors import InputError, PictureError
from verimodal.core.post import ImageRef
from verimodal.core.result import Match
from verimodal.server.bodies import FormRoute
from verimodal.server.errors import NotFoundError
from verimodal.server.limits import MAX_NOTE_CHARACTERS
from verimodal.server.queue.records import Paging
from verimodal.server.routes.common import JpegResponse, SentPost, Side, TheDesk, in_turn, preview

router = APIRouter(prefix="/v1/archive", tags=["archive"], route_class=FormRoute)

_Short = Annotated[str | None, Form(max_length=MAX_NOTE_CHARACTERS)]


class ArchivePage(BaseModel):
    total: int
    entries: list[Entry]


class Search(BaseModel):
    searched: int
    matches: list[Match]


@router.get("")
def list_archive(desk: TheDesk, paging: Annotated[Paging, Query()]) -> ArchivePage:
    entries = desk.archive.list(offset=paging.offset, limit=paging.limit)
    return ArchivePage(total=len(desk.archive), entries=entries)


@router.post("")
async def add_to_archive(
    request: Request,
    desk: TheDesk,
    post: SentPost,
    id: _Short = None,
    label: Annotated[Judgement | None, Form()] = None,
    date: Annotated[datetime | None, Form(description="In UTC, unless it has an offset.")] = None,
    source: _Short = None,
    note: _Short = None,
) -> Added:
    """Keep a post. With an `id`, sending it again changes only its label and note."""
    post = replace(post, id=id or uuid.uuid4().hex[:12], date=date and _in_utc(date), source=source)
    return await in_turn(request, desk, lambda: desk.archive.add(post, label=label, note=note))


def _in_utc(date: datetime) -> datetime:
    try:
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except OverflowError:
        raise InputError(f"The date {date} is outside the years 1 to 9999 in UTC.") from None


@router.post("/search")
async def search_archive(request: Request, desk: TheDesk, post: SentPost) -> Search:
    """Earlier posts with the same picture or claim, without scoring this one."""

    def search() -> Search:
        return Search(searched=len(desk.archive), matches=desk.archive.search(post))

    return await in_turn(request, desk, search)


@router.get("/pictures/{digest}", response_class=JpegResponse)
async def archived_picture(desk: TheDesk, digest: str, side: Side = 800) -> JpegResponse:
    try:
        content = await run_in_threadpool(desk.archive.picture, digest)
    except PictureError:
        raise NotFoundError(f"The archive has no picture {digest!r}.") from None
    return await preview(desk, ImageRef(digest, content), side)


@router.delete("/posts/{post_id:path}", status_code=204)
def remove_from_archive(desk: TheDesk, post_id: str) -> None:
    if not desk.archive.remove(post_id):
        raise NotFoundError(f"The archive has no post {post_id!r}.")
