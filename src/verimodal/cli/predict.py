import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verimodal.cli import options
from verimodal.cli.outputs import check_output

if TYPE_CHECKING:
    from verimodal.data.reading import ReadOptions
    from verimodal.features.extractor import Extractor


@options.with_extractor
@options.with_reading
def predict(
    data: options.Data,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .jsonl or .parquet file.")],
    reading: "ReadOptions",
    extractor: "Extractor",
    folder: options.DetectorFolder = None,
    archive_folder: options.ArchiveFolder = None,
    evidence: Annotated[
        bool, typer.Option("--evidence", help="Add what `check` shows. Much slower.")
    ] = False,
    screenshots: options.Screenshots = None,
    precision: options.VerdictPrecision = None,
    prevalence: options.Prevalence = None,
    cache: Annotated[bool, typer.Option(help="Keep the posts' features for later runs.")] = True,
    ray: options.Ray = None,
) -> None:
    """Score every post into a file. An interrupted run continues where it stopped."""
    from verimodal.core.progress import log
    from verimodal.data.reading import stream
    from verimodal.detection.bulk import predict_to_file
    from verimodal.detection.detector import Detector

    check_output(out, ".csv", ".jsonl", ".parquet", inputs=[data])
    extractor = extractor if cache else extractor.without_cache()
    detector = Detector.load(folder, extractor).adjusted(
        prevalence=prevalence, precision=precision, screenshots=screenshots
    )
    archive = options.open_archive(archive_folder, extractor)
    posts = stream(data, reading, labels="ignored", needs_dates=False)
    key = _state_of(data, out) + reading.model_dump_json()
    with options.on_cluster(ray, extractor):
        rows, failed = predict_to_file(
            detector, posts, out, input_key=key, evidence=evidence, archive=archive
        )
    typer.echo(f"Wrote {rows:,} rows to {out}: {rows - failed:,} scored, {failed:,} failed.")
    if failed:
        log.warning("The `error` field of each failed row says why.")
    if rows and failed == rows:
        raise typer.Exit(2)


def _state_of(data: Path, out: Path) -> str:
    """Changes when a file of the input does. The output and its journal may lie among them."""
    digest = hashlib.sha256()
    for file in sorted(data.rglob("*")) if data.is_dir() else [data]:
        if file.is_file() and (file == data or out.name not in file.name):
            status = file.stat()
            digest.update(repr((file.resolve(), status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()
