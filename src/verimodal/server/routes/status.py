"""What the server is running, what it accepts, and how it is doing."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from verimodal.core import limits as input_limits
from verimodal.server import limits
from verimodal.server.routes.common import TheDesk

router = APIRouter(tags=["status"])


@router.get("/healthz")
async def health() -> dict[str, str]:
    """Answers at once, however busy the detector is, and needs no token."""
    return {"status": "ok"}


@router.get("/v1/detector")
def detector_details(desk: TheDesk) -> dict[str, Any]:
    """The model, what it was trained on, what it measured and what it cannot know."""
    return desk.detector.describe()


@router.get("/v1/limits")
async def upload_limits() -> dict[str, int]:
    return {
        "picture_bytes": input_limits.MAX_PICTURE_BYTES,
        "pictures_per_post": input_limits.MAX_PICTURES_PER_POST,
        "text_characters": input_limits.MAX_TEXT_CHARACTERS,
        "post_bytes": limits.MAX_POST_BYTES,
        "job_bytes": limits.MAX_JOB_BYTES,
        "files_per_job": limits.MAX_FILES_PER_JOB,
        "posts_per_job": limits.MAX_POSTS_PER_JOB,
    }


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(desk: TheDesk) -> PlainTextResponse:
    """In Prometheus's text format."""
    return PlainTextResponse(generate_latest(desk.metrics.registry), media_type=CONTENT_TYPE_LATEST)
