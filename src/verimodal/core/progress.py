"""Progress and notices on stderr, so that stdout holds results alone."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

log = logging.getLogger("verimodal")
"""Notices go out as INFO and warnings as WARNING. The command line shows both."""

_SECONDS_BETWEEN_LOG_LINES = 30


@contextmanager
def progress(title: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Give a function that advances a bar; where stderr is not a terminal, log a line at times."""
    done, last_line = 0, time.monotonic()
    wanted = log.isEnabledFor(logging.INFO)
    with tqdm(
        desc=title, total=total, disable=None if wanted else True, delay=1, leave=False
    ) as bar:

        def advance(count: int) -> None:
            nonlocal done, last_line
            bar.update(count)
            done += count
            if bar.disable and time.monotonic() - last_line > _SECONDS_BETWEEN_LOG_LINES:
                last_line = time.monotonic()
                log.info("%s: %s%s", title, f"{done:,}", f" of {total:,}" if total else "")

        yield advance


def describe_seconds(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
