"""Fake and real decisions as a table with its pictures, for `verimodal train`."""

import zipfile
from collections.abc import Iterable
from typing import IO

from verimodal.core.post import Post
from verimodal.data.images import describe_picture, digest, read_bytes
from verimodal.data.spreadsheets import csv_bytes

_HEADER = ("id", "text", "image", "label", "event", "date", "source", "note")


def write_decisions(decided: Iterable[tuple[Post, str]], target: IO[bytes]) -> None:
    """Write a ZIP of decisions.csv and pictures/, from labelled posts and their notes."""
    rows: list[tuple[object, ...]] = [_HEADER]
    written = set()
    with zipfile.ZipFile(target, "w") as bundle:
        for post, note in decided:
            names = []
            for ref in post.images:
                suffix = describe_picture(ref).format.lower()
                names.append(name := f"pictures/{digest(ref)[:20]}.{suffix}")
                if name not in written:
                    written.add(name)
                    bundle.writestr(name, read_bytes(ref))
            date = post.date and post.date.isoformat()
            rows.append(
                (
                    post.id,
                    post.text,
                    "|".join(names),
                    post.label,
                    post.event,
                    date,
                    post.source,
                    note,
                )
            )
        bundle.writestr("decisions.csv", csv_bytes(rows, first=True), zipfile.ZIP_DEFLATED)
