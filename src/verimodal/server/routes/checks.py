"""Checking one post. Nothing about it is stored."""

from fastapi import APIRouter, Request

from verimodal.core.errors import InputError
from verimodal.core.result import Result
from verimodal.server.bodies import FormRoute
from verimodal.server.routes.common import SentPost, TheDesk, outcome

router = APIRouter(prefix="/v1", tags=["check"], route_class=FormRoute)


@router.post("/check")
async def check(request: Request, desk: TheDesk, post: SentPost) -> Result:
    """Score a text, pictures or both, with all the evidence."""
    result = await outcome(request, desk.scheduler.submit(desk.check, post))
    if result.error:
        raise InputError(result.error)
    return result
