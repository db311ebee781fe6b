"""`verimodal serve`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verimodal.cli import options

if TYPE_CHECKING:
    from verimodal.features.extractor import Extractor


@options.with_extractor
def serve(
    extractor: "Extractor",
    detector: options.DetectorFolder = None,
    archive: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Earlier posts, the queue and its decisions. Default: in your data folder.",
        ),
    ] = None,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    token: Annotated[
        str | None,
        typer.Option(envvar="VERIMODAL_TOKEN", help="A secret that every request must carry."),
    ] = None,
    prevalence: options.Prevalence = None,
    precision: options.VerdictPrecision = None,
    screenshots: options.Screenshots = None,
) -> None:
    """Start the review desk and the HTTP API."""
    from verimodal.server.access import require_safe_binding

    require_safe_binding(host, token)

    from verimodal.archive.store import Archive
    from verimodal.detection.detector import Detector
    from verimodal.server import running

    extractor = extractor.without_cache()
    with running.listen(host, port) as listener:
        loaded = Detector.load(detector, extractor).adjusted(
            prevalence=prevalence, precision=precision, screenshots=screenshots
        )
        opened = Archive(archive or running.default_archive(), create=True, extractor=extractor)
        running.serve(loaded, opened, listener, token)
