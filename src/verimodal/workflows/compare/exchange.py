"""For a model that is trained elsewhere: the splits go out, and its predictions come in."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef
from verimodal.data.options import ReadOptions
from verimodal.data.readers.cells import as_text
from verimodal.data.readers.datasets.common import at_row
from verimodal.data.readers.formats.base import Source, column_key
from verimodal.data.readers.formats.opening import open_table
from verimodal.data.splits import Split
from verimodal.data.spreadsheets import csv_bytes
from verimodal.evaluation.comparison import Floats, Outcome
from verimodal.workflows.compare.arena import Arena

_COLUMNS = ("id", "p_fake", "seed")


def split_tables(arena: Arena) -> dict[str, bytes]:
    """For each fold, a table that `train` takes, with that split as its own."""
    numbered = enumerate(arena.splits, start=1)
    return {f"splits/fold-{number}.csv": _split_table(arena, split) for number, split in numbered}


def _split_table(arena: Arena, split: Split) -> bytes:
    parts = {"train": split.train, "validation": split.validation, "test": split.test}

    def rows() -> Iterator[list[object]]:
        yield ["id", "split", "label", "event", "text", "image"]
        for part, members in parts.items():
            for post in (arena.posts[row] for row in members.tolist()):
                paths = "|".join(filter(None, map(_path, post.images)))
                yield [post.id, part, post.label, post.event, post.text, paths]

    return csv_bytes(rows(), first=True)


def _path(ref: ImageRef) -> str | None:
    return str(ref.content.absolute()) if isinstance(ref.content, Path) else None


def read_predictions(path: Path, arena: Arena) -> Outcome:
    """Every test post needs a `p_fake`, or a model could gain by leaving hard posts out."""
    table = open_table(Source(str(path), path), ReadOptions(), _COLUMNS)
    if absent := {"id", "p_fake"} - set(map(column_key, table.columns)):
        raise InputError(f"{path} has no column '{min(absent)}'. It needs id and p_fake.")
    row_of = {arena.posts[row].id: row for row in arena.tested.tolist()}
    known = {post.id for post in arena.posts}
    p_fake: dict[int, Floats] = {}
    for row in table.rows(_COLUMNS):
        with at_row(path, row.number):
            name, value, seed = (as_text(row.cells.get(column)) for column in _COLUMNS)
        where = f"{path}, row {row.number}"
        if name not in known:
            raise InputError(f"{where}: no post has the id '{name}'. Use those in splits/.")
        if name not in row_of:
            continue
        seed = seed.removesuffix(".0")
        if seed and not seed.isdecimal():
            raise InputError(f"{where}: the seed '{seed}' is not a whole number.")
        if (number := int(seed or 0)) not in p_fake:
            p_fake[number] = np.full(len(arena.posts), np.nan)
        if not np.isnan(p_fake[number][row_of[name]]):
            raise InputError(
                f"{where}: post '{name}' is scored twice. Give each fold's test posts alone, "
                "and tell repeated runs apart with a 'seed' column."
            )
        p_fake[number][row_of[name]] = _probability(value, where)
    for scores in p_fake.values() or [np.full(len(arena.posts), np.nan)]:
        if len(missing := arena.tested[np.isnan(scores[arena.tested])]):
            raise InputError(
                f"{path} lacks {len(missing):,} of the {len(arena.tested):,} test posts, such as "
                f"'{arena.posts[missing[0]].id}'. Score every test post of every file in splits/."
            )
    return Outcome(p_fake)


def _probability(cell: str, where: str) -> float:
    try:
        if 0 <= (value := float(cell.replace(",", "."))) <= 1:
            return value
    except ValueError:
        pass
    raise InputError(f"{where}: p_fake is '{cell}'. Give a probability from 0 to 1.")
