import typer

from verimodal.cli import options
from verimodal.cli.printing import print_json


def models(as_json: options.Json = False) -> None:
    """List the models that `train` takes. --json adds their settings."""
    from verimodal.models.catalog import CATALOG, DEFAULT_MODEL

    if as_json:
        print_json(
            [
                {
                    "name": name,
                    "summary": entry.summary,
                    "default": name == DEFAULT_MODEL,
                    "settings": entry.settings().model_dump(mode="json"),
                }
                for name, entry in CATALOG.items()
            ]
        )
        return
    width = max(map(len, CATALOG)) + 2
    for name, entry in CATALOG.items():
        default = " (default)" if name == DEFAULT_MODEL else ""
        typer.echo(typer.style(name.ljust(width), bold=True) + entry.summary + default)
