"""The web application: the endpoints behind their guards."""

import mimetypes
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from verimodal.server.access import AccessGuard
from verimodal.server.bodies import BodyLimits
from verimodal.server.desk import Desk
from verimodal.server.errors import DOCUMENTED_PROBLEMS, answer_failures
from verimodal.server.metrics import RequestMetrics
from verimodal.server.routes import archive, checks, jobs, page, queue, reports, status


def create_app(desk: Desk, token: str | None = None) -> ASGIApp:
    app = FastAPI(
        title="verimodal",
        version=version("verimodal"),
        description="Detect misinformation in posts made of text and pictures.",
        responses=DOCUMENTED_PROBLEMS,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own documentation pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
    )
    app.state.desk = desk
    for module in (checks, reports, jobs, queue, archive, status, page):
        app.include_router(module.router)
    # Windows may have .js registered as plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=page.STATIC), name="static")
    answer_failures(app)
    app.add_middleware(BodyLimits)
    # Outside FastAPI's own last handler, so that a 500 gets the headers and is counted too.
    return RequestMetrics(AccessGuard(app, token), desk.metrics)
