"""Writing an archive out as tables and picture files."""

from contextlib import ExitStack
from pathlib import Path

from verimodal.archive.database import Database
from verimodal.archive.entries import Exported
from verimodal.archive.rows import read_entries, read_picture
from verimodal.core.errors import InputError
from verimodal.core.files import replacing
from verimodal.data.images import describe_picture, read_bytes
from verimodal.data.spreadsheets import csv_bytes

_COLUMNS = ("id", "text", "image", "label", "date", "source", "event", "note")
_POSTS_AT_ONCE = 200
_SUFFIXES = {"JPEG": "jpg", "MPO": "jpg"}


def export(database: Database, out: Path) -> Exported:
    """Training takes only fake and real posts, so the others go to a table of their own."""
    table = out if out.suffix.lower() == ".csv" else out / "posts.csv"
    undecided = table.with_stem(f"{table.stem}-undecided")
    for path in (table, undecided):
        if path.exists():
            raise InputError(f"{path} exists already. Delete it, or export to another place.")
    try:
        counts = _write(database, table, undecided)
    except OSError as error:
        raise InputError(
            f"Cannot export to {out}: {str(error.strerror).lower()}. Choose another place."
        ) from None
    return Exported(
        table=str(table),
        posts=counts[table],
        undecided_table=str(undecided) if undecided in counts else None,
        undecided=counts.get(undecided, 0),
    )


def _write(database: Database, table: Path, undecided: Path) -> dict[Path, int]:
    counts: dict[Path, int] = {}
    names: dict[str, str] = {}
    with ExitStack() as stack:
        files = {}

        def begin(path: Path) -> None:
            files[path] = stack.enter_context(stack.enter_context(replacing(path)).open("wb"))
            files[path].write(csv_bytes([_COLUMNS], first=True))
            counts[path] = 0

        begin(table)
        with database.reading() as db:
            numbers = [row[0] for row in db.execute("SELECT number FROM posts ORDER BY number")]
        # Short transactions, so that a long export holds up no writer.
        for start in range(0, len(numbers), _POSTS_AT_ONCE):
            part = numbers[start : start + _POSTS_AT_ONCE]
            with database.reading() as db:
                entries = read_entries(db, "WHERE number BETWEEN ? AND ?", part[0], part[-1])
                for digest in {digest for entry in entries for digest in entry.pictures}:
                    if digest not in names and (ref := read_picture(db, digest)):
                        kind = describe_picture(ref).format
                        suffix = _SUFFIXES.get(kind, kind.lower())
                        names[digest] = f"{table.stem}-pictures/{digest}.{suffix}"
                        with replacing(table.parent / names[digest]) as file:
                            file.write_bytes(read_bytes(ref))
            for entry in entries:
                path = table if entry.label in ("fake", "real") else undecided
                if path not in files:
                    begin(path)
                cells = entry.model_dump(mode="json")
                cells["image"] = "|".join(names[digest] for digest in entry.pictures)
                files[path].write(csv_bytes([[cells[name] for name in _COLUMNS]], first=False))
                counts[path] += 1
    return counts
