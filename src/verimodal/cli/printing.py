"""Printing results for people. Users' text is never read as markup or as terminal commands."""

import json
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from verimodal.core.result import Match

_LABEL_WIDTH = 13
_LINE_WIDTH = 100
_QUOTE_LENGTH = 160


def plain(text: str) -> str:
    """One line, without control characters."""
    return " ".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in text).split())


def quoted(text: str) -> str:
    line = plain(text)
    return f'"{line}"' if len(line) <= _QUOTE_LENGTH else f'"{line[:_QUOTE_LENGTH]}…"'


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, allow_nan=False))


def print_field(label: str, lines: Sequence[str]) -> None:
    """A label in the margin, and its lines wrapped beside it. Nothing if there are no lines."""
    width = _LINE_WIDTH - _LABEL_WIDTH
    wrapped = [part for line in lines for part in textwrap.wrap(plain(line), width)]
    for number, part in enumerate(wrapped):
        margin = "" if number else label
        typer.echo(typer.style(margin.ljust(_LABEL_WIDTH), bold=True) + part)


def print_matches(matches: Sequence["Match"], searched: int) -> None:
    lines = [
        f"{'Same picture' if match.kind == 'picture' else 'Similar text'} as {match.id}, "
        f"{match.date.date() if match.date else 'undated'}, {match.label or 'not judged'}: "
        f"{quoted(match.text)}"
        for match in matches
    ]
    posts = "post" if searched == 1 else "posts"
    scope = f"searched {searched:,} local {posts}, not the web."
    closing = f"A match is evidence, not a verdict; {scope}" if matches else f"No match: {scope}"
    print_field("Seen before", [*lines, closing])
