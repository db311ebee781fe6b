"""Evidence as HTML: whole pages to download, and fragments for the desk."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

from verimodal.archive.store import Archive
from verimodal.core.post import Post
from verimodal.detection.inspection import Inspection
from verimodal.reports.check import check_fragment, check_page
from verimodal.server.bodies import FormRoute
from verimodal.server.desk import Desk
from verimodal.server.routes.common import SentPost, TheDesk, in_turn

router = APIRouter(route_class=FormRoute, default_response_class=HTMLResponse)

_DOWNLOAD = {"Content-Disposition": 'attachment; filename="verimodal-report.html"'}
Renderer = Callable[[Inspection, dict[str, Any], Archive], str]


@router.post("/v1/report", tags=["check"])
async def report(request: Request, desk: TheDesk, post: SentPost) -> HTMLResponse:
    """The check of a post as one self-contained page."""
    return HTMLResponse(await _render(request, desk, check_page, post), headers=_DOWNLOAD)


@router.get("/v1/queue/{claim_id}/report", tags=["queue"])
async def claim_report(request: Request, desk: TheDesk, claim_id: str) -> HTMLResponse:
    """The check of a queued claim as one self-contained page."""
    return HTMLResponse(await _render(request, desk, check_page, claim_id), headers=_DOWNLOAD)


@router.post("/desk/evidence", include_in_schema=False)
async def evidence(request: Request, desk: TheDesk, post: SentPost) -> str:
    return await _render(request, desk, check_fragment, post)


@router.get("/desk/evidence/{claim_id}", include_in_schema=False)
async def claim_evidence(request: Request, desk: TheDesk, claim_id: str) -> str:
    return await _render(request, desk, check_fragment, claim_id)


async def _render(request: Request, desk: Desk, renderer: Renderer, subject: Post | str) -> str:
    """`subject` is a post, or the id of a claim."""

    def work() -> str:
        if isinstance(subject, Post):
            inspection = desk.inspect(subject)
        else:
            inspection = desk.inspect(desk.claims.post(subject), subject)
        return renderer(inspection, desk.detector.describe(), desk.archive)

    return await in_turn(request, desk, work)
