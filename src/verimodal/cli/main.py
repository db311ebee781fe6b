"""The `verimodal` command."""

import io
import logging
import sys
from typing import Annotated

import typer

from verimodal.cli import (
    archive,
    audit,
    cache,
    check,
    compare,
    evaluate,
    models,
    predict,
    serve,
    train,
)
from verimodal.cli.options import with_ray_address
from verimodal.cli.printing import plain
from verimodal.core.errors import VerimodalError

app = typer.Typer(
    help="Detect misinformation in posts made of text and pictures.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    check.check,
    predict.predict,
    serve.serve,
    train.train,
    evaluate.evaluate,
    audit.audit,
    compare.compare,
    models.models,
):
    app.command()(command)
app.add_typer(archive.app, name="archive")
app.add_typer(cache.app, name="cache")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("verimodal"))
        raise typer.Exit


@app.callback()
def _common(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        tqdm.write(prefix + plain(record.getMessage()), file=sys.stderr)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console or pipe in a legacy encoding lacks most of the world's letters.
        sys.stdout.reconfigure(errors="replace")
    log = logging.getLogger("verimodal")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)
    try:
        app(with_ray_address(sys.argv[1:]), prog_name="verimodal")
    except (VerimodalError, OSError) as error:
        typer.echo(f"Error: {plain(str(error))}", err=True)
        sys.exit(2)
