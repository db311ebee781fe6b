"""What the endpoints share: the desk, a post sent as a form, and waiting for the detector."""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import Future
from typing import Annotated, Any, TypeVar

from fastapi import Depends, File, Form, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from pydantic import TypeAdapter, ValidationError
from starlette.requests import ClientDisconnect

from verimodal.core.errors import InputError
from verimodal.core.post import Box, ImageRef, Post
from verimodal.data.images import open_picture
from verimodal.data.readers.screening import within_limits
from verimodal.detection.detector import single_post
from verimodal.server.desk import Desk
from verimodal.server.queue.records import Crop

Answer = TypeVar("Answer")
Side = Annotated[int, Query(ge=16, le=2048, description="The most pixels on the longer side.")]

_CROP: TypeAdapter[Box] = TypeAdapter(Crop)
_LONGEST_NAME = 300


class JpegResponse(Response):
    media_type = "image/jpeg"


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


def upload_name(upload: UploadFile) -> str:
    return (upload.filename or "upload")[-_LONGEST_NAME:]


def uploaded_picture(upload: UploadFile, crop: Box | None = None) -> ImageRef:
    return ImageRef(upload_name(upload), upload.file.read(), crop)


async def _sent_post(
    desk: TheDesk,
    text: Annotated[str, Form()] = "",
    image: Annotated[list[UploadFile] | None, File(description="Repeat it for more.")] = None,
    crop: Annotated[
        list[str] | None,
        Form(description="One for each picture: `auto`, or `left,top,right,bottom` from 0 to 1."),
    ] = None,
) -> Post:
    # A form's file field that was left empty is still sent, without a name or content.
    uploads = [upload for upload in image or [] if upload.filename or upload.size]
    crops = [_parse_crop(box) for box in crop or ["auto"] * len(uploads)]
    if len(crops) != len(uploads):
        raise InputError(f"Got {len(crops)} crops for {len(uploads)} pictures. Give one for each.")

    def read() -> Post:
        images = tuple(map(uploaded_picture, uploads, crops))
        if why := within_limits(Post("post", text, images)).error:
            raise InputError(why)
        return single_post(text, images)

    async with desk.decoding:
        return await run_in_threadpool(read)


SentPost = Annotated[Post, Depends(_sent_post)]


def _parse_crop(written: str) -> Box | None:
    try:
        return None if written == "auto" else _CROP.validate_python(written.split(","))
    except ValidationError:
        raise InputError(
            f"Cannot use the crop {written[:80]!r}. Give 'auto', or left, top, right and bottom as "
            "fractions, such as 0,0.2,1,0.8."
        ) from None


async def in_turn(request: Request, desk: Desk, work: Callable[[], Answer]) -> Answer:
    """Run work that needs an encoder and cannot share a batch."""
    return await outcome(request, desk.scheduler.submit(lambda _: [work()], None))


async def outcome(request: Request, future: Future[Answer]) -> Answer:
    """Wait for scheduled work. If the client leaves first, the work is dropped from the line."""

    async def departure() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    answer, gone = asyncio.wrap_future(future), asyncio.create_task(departure())
    both: list[asyncio.Future[Any]] = [answer, gone]
    await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
    gone.cancel()
    if answer.cancel():
        raise ClientDisconnect
    return answer.result()


async def preview(desk: Desk, ref: ImageRef, side: int) -> JpegResponse:
    """Never the uploaded bytes themselves: a browser might not show them, or might run them."""

    def encode() -> bytes:
        image, encoded = open_picture(ref, at_least=side), io.BytesIO()
        image.thumbnail((side, side))
        image.save(encoded, "JPEG", quality=85)
        return encoded.getvalue()

    async with desk.decoding:
        return JpegResponse(await run_in_threadpool(encode))
