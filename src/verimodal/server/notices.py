"""Keeping posts out of the log: the library's notices name files and quote cells."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from verimodal.core.progress import log

server_log = log.getChild("server")
"""For what the operator must know. Nothing from a post goes here."""
server_log.setLevel(logging.INFO)
# The form parser would log each malformed upload, of which its sender is told already.
logging.getLogger("python_multipart").setLevel(logging.CRITICAL)

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextmanager
def diverted_notices() -> Iterator[None]:
    """Turn off the library's notices and progress bars, but for `collected_warnings`."""

    def divert(record: logging.LogRecord) -> bool:
        if (warnings := _collected.get()) is not None:
            warnings.append(record.getMessage())
        return False

    level = log.level
    log.setLevel(logging.WARNING)
    log.addFilter(divert)
    try:
        yield
    finally:
        log.removeFilter(divert)
        log.setLevel(level)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """The diverted warnings of this thread, to be shown to whoever sent the posts."""
    warnings: list[str] = []
    token = _collected.set(warnings)
    try:
        yield warnings
    finally:
        _collected.reset(token)
