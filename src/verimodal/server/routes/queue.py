"""The ranked queue, and the decisions on its claims."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from verimodal.server.errors import NotFoundError
from verimodal.server.queue import ranking
from verimodal.server.queue.export import write_decisions
from verimodal.server.queue.records import (
    Claim,
    Correction,
    Decision,
    Paging,
    QueueFilter,
    QueuePage,
)
from verimodal.server.routes.common import JpegResponse, Side, TheDesk, preview

router = APIRouter(prefix="/v1")


class ZipResponse(StreamingResponse):
    media_type = "application/zip"


@router.get("/queue", tags=["queue"])
def list_queue(desk: TheDesk, wanted: Annotated[QueueFilter, Query()]) -> QueuePage:
    """Scored posts, folded by picture, riskiest first. `offset` and `limit` count folds."""
    return ranking.ranked(desk.database, wanted)


@router.get("/queue/{claim_id}", tags=["queue"])
def get_claim(desk: TheDesk, claim_id: str) -> Claim:
    return ranking.find_claim(desk.database, claim_id)


@router.get("/queue/{claim_id}/pictures/{index}", tags=["queue"], response_class=JpegResponse)
async def claim_picture(desk: TheDesk, claim_id: str, index: int, side: Side = 800) -> JpegResponse:
    images = (await run_in_threadpool(desk.claims.post, claim_id)).images
    if not 0 <= index < len(images):
        raise NotFoundError(f"The claim has no picture at index {index}.")
    return await preview(desk, replace(images[index], crop=None), side)


@router.put("/queue/{claim_id}/correction", tags=["queue"], status_code=204)
def correct_claim(desk: TheDesk, claim_id: str, correction: Correction) -> None:
    """Replace the text and the crops. The claim is scored again and keeps its decision."""
    desk.claims.correct(claim_id, correction)


@router.get("/decisions", tags=["decisions"])
def list_decisions(desk: TheDesk, paging: Annotated[Paging, Query()]) -> list[Claim]:
    """The decided claims, latest first."""
    return ranking.decided_claims(desk.database, paging)


@router.get("/decisions/export", tags=["decisions"], response_class=ZipResponse)
def export_decisions(desk: TheDesk) -> ZipResponse:
    """Fake and real decisions as decisions.csv and pictures/, which `verimodal train` reads."""
    # Written out first, so that a failure is an error rather than a truncated download.
    bundle = tempfile.TemporaryFile()  # noqa: SIM115
    write_decisions(desk.claims.labelled(), bundle)

    def pieces() -> Iterator[bytes]:
        with bundle:
            bundle.seek(0)
            yield from iter(partial(bundle.read, 2**20), b"")

    disposition = 'attachment; filename="verimodal-decisions.zip"'
    return ZipResponse(pieces(), headers={"Content-Disposition": disposition})


@router.put("/decisions/{claim_id}", tags=["decisions"])
def decide(desk: TheDesk, claim_id: str, decision: Decision) -> Claim:
    """Decide a claim, or change its decision. The archive has it when this answers."""
    return desk.claims.decide(claim_id, decision)


@router.delete("/decisions/{claim_id}", tags=["decisions"])
def reopen(desk: TheDesk, claim_id: str) -> Claim:
    """Take a decision back, and out of the archive."""
    return desk.claims.decide(claim_id, None)
