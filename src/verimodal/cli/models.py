from itertools import groupby
from typing import Annotated

import typer

from verimodal.cli import options
from verimodal.cli.printing import print_json


def models(
    suites: Annotated[
        bool, typer.Option("--suites", help="List the suites that `compare` takes instead.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the models that `train` and `compare` take. --json adds their settings."""
    from verimodal.models.catalog import CATALOG, DEFAULT_MODEL

    if suites:
        return _print_suites(as_json)
    if as_json:
        print_json(
            [
                {
                    "name": name,
                    "summary": entry.summary,
                    "role": entry.role,
                    "default": name == DEFAULT_MODEL,
                    "settings": entry.settings().model_dump(mode="json"),
                }
                for name, entry in CATALOG.items()
            ]
        )
        return
    width = max(map(len, CATALOG)) + 2
    for role, rows in groupby(CATALOG.items(), lambda row: row[1].role):
        typer.echo(f"{role.capitalize()}s")
        for name, entry in rows:
            default = " (default)" if name == DEFAULT_MODEL else ""
            typer.echo(f"  {typer.style(name.ljust(width), bold=True)}{entry.summary}{default}")


def _print_suites(as_json: bool) -> None:
    from verimodal.workflows.compare.suites import SUITES

    if as_json:
        print_json(
            [{"name": name, "summary": s.summary, "models": s.models} for name, s in SUITES.items()]
        )
        return
    width = max(map(len, SUITES)) + 2
    for name, suite in SUITES.items():
        typer.echo(typer.style(name.ljust(width), bold=True) + suite.summary)
