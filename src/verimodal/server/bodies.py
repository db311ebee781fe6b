"""Receiving request bodies within the stated limits."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verimodal.server import limits


@dataclass
class BodyLimits:
    """Counts bytes as they arrive, since a chunked request states no length."""

    app: ASGIApp
    in_flight: int = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        stated = int(headers.get("content-length", 0))
        limit = _limit_for(scope["path"], headers.get("content-type", ""))
        received = 0

        async def receive_within_limits() -> Message:
            nonlocal received
            message = await receive()
            size = len(message.get("body", b""))
            received += size
            self.in_flight += size
            if max(stated, received) > limit:
                detail = (
                    f"The upload is over the limit of {limit / 2**20:,.0f} MB. Send it in parts."
                )
                raise HTTPException(413, detail)
            if size and self.in_flight > limits.MAX_BYTES_IN_FLIGHT:
                retry = {"Retry-After": str(limits.RETRY_AFTER_SECONDS)}
                raise HTTPException(503, "Other uploads fill the server. Try again soon.", retry)
            return message

        try:
            await self.app(scope, receive_within_limits, send)
        except ClientDisconnect:
            pass  # An upload that its sender gave up needs neither an answer nor a traceback.
        finally:
            self.in_flight -= received


def _limit_for(path: str, content_type: str) -> int:
    if not content_type.startswith("multipart/"):
        return limits.MAX_JSON_BYTES
    return limits.MAX_JOB_BYTES if path == "/v1/jobs" else limits.MAX_POST_BYTES


class FormRoute(APIRoute):
    """Parses forms with our limits: FastAPI's own refuse long articles and large piles."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def parse_then_handle(request: Request) -> Response:
            if self.body_field and "json" in request.headers.get("content-type", ""):
                raise HTTPException(415, "Send this as multipart/form-data, not as JSON.")
            async with request.form(
                max_files=limits.MAX_FILES_PER_JOB, max_part_size=limits.MAX_FIELD_BYTES
            ):
                return await handle(request)

        return parse_then_handle
