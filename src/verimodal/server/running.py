"""Starting the server: one process, on one socket."""

import socket
from pathlib import Path

import uvicorn
from PIL import Image
from platformdirs import user_data_path
from starlette.types import ASGIApp

from verimodal.archive.store import Archive
from verimodal.core.errors import InputError
from verimodal.core.progress import log
from verimodal.detection.detector import Detector
from verimodal.server.access import is_loopback
from verimodal.server.app import create_app
from verimodal.server.desk import open_desk
from verimodal.server.notices import server_log

_SECONDS_TO_FINISH_REQUESTS = 20


def default_archive() -> Path:
    return user_data_path("verimodal", appauthor=False) / "archive"


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another --port or --host."
        ) from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def http_server(app: ASGIApp) -> uvicorn.Server:
    # An access log would hold what was searched for.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH_REQUESTS,
    )
    return uvicorn.Server(config)


def serve(detector: Detector, archive: Archive, listener: socket.socket, token: str | None) -> None:
    """Serve until interrupted."""
    # Load the encoders now: a failure is then one message, and the first check is not slow.
    detector.check("A first post", Image.new("RGB", (96, 96), "grey"), archive=archive)
    log.info("The archive and the queue are in %s", archive.folder)
    if not is_loopback(listener.getsockname()[0]):
        log.warning("The token and the posts travel unencrypted. Put an HTTPS proxy in front.")
    with open_desk(detector, archive) as desk:
        server_log.info("The desk is at %s (Ctrl-C stops it)", address_of(listener))
        http_server(create_app(desk, token)).run([listener])
