"""verimodal cache: see and shrink the stored features."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from verimodal.cli.options import Json
from verimodal.cli.printing import plain, print_json

if TYPE_CHECKING:
    from verimodal.core.storage import CacheItem

app = typer.Typer(
    help="See or shrink the cache of features and prepared encoders.", no_args_is_help=True
)


@app.command()
def info(as_json: Json = False) -> None:
    """Show where the cache is and what it holds."""
    from verimodal.core.storage import cache_folder, describe_bytes, list_items

    items = list_items()
    total = sum(item.size for item in items)
    if as_json:
        rows = [
            {"kind": i.section, "description": i.description, "bytes": i.size, "used": _day(i)}
            for i in items
        ]
        print_json({"folder": str(cache_folder()), "bytes": total, "items": rows})
        return
    typer.echo(f"{cache_folder()}: {describe_bytes(total) if items else 'empty'}")
    for item in items:
        size = describe_bytes(item.size)
        typer.echo(f"{size:>9}  used {_day(item)}  {item.section}: {plain(item.description)}")


@app.command()
def prune(
    days: Annotated[
        float, typer.Option(min=0, help="Remove what was not used for this many days.")
    ] = 30,
    max_gb: Annotated[
        float | None,
        typer.Option(min=0, help="Then remove the least recently used, down to this size."),
    ] = None,
) -> None:
    """Remove what has not been used lately. It is computed again when needed."""
    from verimodal.core import storage

    _report(storage.prune(days, None if max_gb is None else max_gb * 1e9))


@app.command()
def clear() -> None:
    """Remove all features, prepared encoders and downloaded pictures. Encoders' weights stay."""
    from verimodal.core import storage

    _report(storage.prune(days=0))


def _day(item: "CacheItem") -> str:
    return datetime.fromtimestamp(item.last_used).date().isoformat()


def _report(removed: list["CacheItem"]) -> None:
    from verimodal.core.storage import cache_folder, describe_bytes

    size = describe_bytes(sum(item.size for item in removed)) if removed else "nothing"
    typer.echo(f"Removed {size} from {cache_folder()}.")
