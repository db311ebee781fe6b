"""Refusing a bad place for a result before the work starts, not after it."""

import os
from collections.abc import Iterable
from pathlib import Path

from verimodal.core.errors import InputError


def check_output(path: Path | None, *suffixes: str, inputs: Iterable[Path]) -> None:
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file ending in {' or '.join(suffixes)}.")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}. Name a file ending in {' or '.join(suffixes)}.")
    for source in inputs:
        if path.exists() and source.exists() and _is_read_from(path, source):
            raise InputError(
                f"{path} is part of the input, so it was left alone. Name another file."
            )
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write {path}: {nearest} is not a folder that you can write in.")


def _is_read_from(path: Path, source: Path) -> bool:
    """A folder given as DATA may be read through any table in it, but through no page."""
    inside = path.resolve().is_relative_to(source.resolve()) and path.suffix.lower() != ".html"
    return inside or path.samefile(source)
