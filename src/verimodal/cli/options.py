"""Options that several commands share."""

import functools
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from verimodal.core.errors import InputError

if TYPE_CHECKING:
    from verimodal.archive.store import Archive
    from verimodal.data.reading import ReadOptions
    from verimodal.features.extractor import Extractor

Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="A table, a folder of pictures, or a public data set's folder."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write a self-contained page.")
]
DetectorFolder = Annotated[
    Path | None,
    typer.Option(
        "--detector", metavar="DIR", help="A trained detector. Default: the built-in one."
    ),
]
ArchiveFolder = Annotated[
    Path | None, typer.Option("--archive", metavar="DIR", help="Earlier posts to search.")
]
Prevalence = Annotated[
    float | None,
    typer.Option(help="The share of fakes among your posts, such as 0.02. Adjusts p_fake."),
]
VerdictPrecision = Annotated[
    float | None,
    typer.Option(
        "--precision",
        help="How often a verdict must have been right on held-out posts. 0.9 unless trained "
        "with another.",
    ),
]
Budget = Annotated[
    float, typer.Option(min=0.0001, max=1, help="The share of posts that reviewers can look at.")
]
Screenshots = Annotated[
    bool | None,
    typer.Option(
        "--screenshots/--no-screenshots",
        help="Score the photograph inside a screenshot. "
        "Default: on, unless the detector learned from screenshots.",
        show_default=False,
    ),
]


Encoder = Annotated[
    str | None, typer.Option(help="A Hugging Face name or a folder.", rich_help_panel="Encoders")
]
Epochs = Annotated[int | None, typer.Option(help="The most epochs of a neural model.")]
MatchEncoder = Annotated[
    str | None,
    typer.Option(help="The DINOv2 that finds copies of a picture.", rich_help_panel="Encoders"),
]


Ray = Annotated[
    str | None,
    typer.Option(
        metavar="[ADDRESS]",
        help="Share the encoding on a Ray cluster. Without an address, start a local one.",
        rich_help_panel="Encoders",
    ),
]


def with_ray_address(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out."""
    following = [*arguments[1:], ""]
    return [
        "--ray=local" if one == "--ray" and not re.fullmatch(r"auto|local|.+:\d+", after) else one
        for one, after in zip(arguments, following, strict=False)
    ]


@contextmanager
def on_cluster(address: str | None, extractor: "Extractor") -> Iterator[None]:
    with ExitStack() as stack:
        if address:
            from verimodal.features.cluster import connect

            extractor.cluster = stack.enter_context(connect(address, extractor.device))
        yield


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set."""
    return {name: value for name, value in values.items() if value is not None}


def open_archive(folder: Path | None, extractor: "Extractor") -> "Archive | None":
    if folder is None:
        return None
    from verimodal.archive.store import Archive

    return Archive(folder, extractor=extractor)


def _in(panel: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, **details)


def pairs(values: list[str] | None, option: str) -> dict[str, str]:
    """Read repeated NAME=VALUE options."""
    parsed = {}
    for value in values or []:
        name, equals, rest = value.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not '{value}'.")
        parsed[name.strip()] = rest
    return parsed


def _reading(
    column: Annotated[
        list[str] | None,
        _in("Reading", metavar="ROLE=NAME", help="Name a column, as in text=clean_title."),
    ] = None,
    fake_label: Annotated[str | None, _in("Reading", help="The label that means fake.")] = None,
    image_root: Annotated[
        Path | None, _in("Reading", help="Where pictures' paths start. Default: by the table.")
    ] = None,
    edition: Annotated[str | None, _in("Reading", help="Which edition of a data set.")] = None,
    encoding: Annotated[str | None, _in("Reading", help="The table's text encoding.")] = None,
    date_order: Annotated[
        str | None, _in("Reading", help="How to read a date such as 03/04/2020: dmy or mdy.")
    ] = None,
    sheet: Annotated[str | None, _in("Reading", help="Which sheet of a workbook.")] = None,
    pictures_only: Annotated[
        bool, _in("Reading", "--pictures-only", help="Leave out posts without a picture.")
    ] = False,
    download_images: Annotated[
        bool, _in("Reading", "--download-images", help="Fetch pictures' URLs into the cache.")
    ] = False,
    allow_private_addresses: Annotated[
        bool,
        _in("Reading", "--allow-private-addresses", help="Fetch from your own network too."),
    ] = False,
) -> "ReadOptions":
    from verimodal.data.reading import ReadOptions

    values = {
        "columns": pairs(column, "--column"),
        "fake_label": fake_label,
        "image_root": image_root,
        "edition": edition,
        "encoding": encoding,
        "date_order": date_order,
        "sheet": sheet,
        "pictures_only": pictures_only,
        "download_images": download_images,
        "allow_private_addresses": allow_private_addresses,
    }
    return ReadOptions.parse(given(values))


def _extractor(
    device: Annotated[
        Literal["auto", "cpu", "cuda", "mps"], _in("Encoders", help="Where encoders run.")
    ] = "auto",
    float32: Annotated[
        bool, _in("Encoders", "--float32", help="Run encoders in full precision, more slowly.")
    ] = False,
) -> "Extractor":
    from verimodal.features.extractor import Extractor

    return Extractor(device=device, precision="float32" if float32 else "auto")


Command = Callable[..., None]


def _option_group(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Replace a command's parameter `name` by the options of `build`, and pass it the result."""
    options = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        own = [one for one in inspect.signature(command).parameters.values() if one.name != name]
        parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *options.values())]

        @functools.wraps(command)
        def run(**values: Any) -> None:
            built = build(**{option: values.pop(option) for option in options})
            command(**values, **{name: built})

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {one.name: one.annotation for one in parameters}
        return run

    return decorate


with_reading = _option_group("reading", _reading)
"""For a command with a parameter `reading: "ReadOptions"`."""
with_extractor = _option_group("extractor", _extractor)
"""For a command with a parameter `extractor: "Extractor"`."""
