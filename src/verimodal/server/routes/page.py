"""The desk's page, the styles that it shares with the report, and previews of uploads."""

from pathlib import Path
from typing import Literal

from fastapi import APIRouter, UploadFile
from fastapi.responses import FileResponse

from verimodal import reports
from verimodal.core.post import ImageRef
from verimodal.server.bodies import FormRoute
from verimodal.server.routes.common import JpegResponse, TheDesk, preview, upload_name

STATIC = Path(__file__).parents[1] / "static"
_PREVIEW_SIDE = 192

router = APIRouter(include_in_schema=False, route_class=FormRoute)


@router.get("/")
async def page() -> FileResponse:
    return FileResponse(STATIC / "index.html")


@router.get("/styles/{name}.css")
async def shared_style(name: Literal["base", "check"]) -> FileResponse:
    return FileResponse(Path(reports.__file__).parent / "templates" / f"{name}.css")


@router.post("/desk/preview")
async def preview_upload(desk: TheDesk, image: UploadFile) -> JpegResponse:
    return await preview(desk, ImageRef(upload_name(image), await image.read()), _PREVIEW_SIDE)
