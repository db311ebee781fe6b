"""Which of a table's columns plays which role."""

import re
from collections.abc import Mapping

from verimodal.core.errors import InputError
from verimodal.core.progress import log
from verimodal.data.options import Needs
from verimodal.data.readers.formats.base import Table, column_key

ROLES = ("id", "text", "image", "label", "event", "date", "split", "source")
_LOOKALIKES = {
    "text": r"text|title|content|caption|body|message|claim|headline|^tweet$|^post$",
    "image": r"image|img|picture|photo|^pics?(_|$)|media|path|file",
    "label": r"label|class|verdict|target|fake|rumou?r|^type$",
}


def wanted_keys(named: Mapping[str, str]) -> dict[str, str]:
    """The key of the column in which to look for each role."""
    given = {column_key(role): column_key(name) for role, name in named.items()}
    if unknown := [role for role in given if role not in ROLES]:
        raise InputError(
            f"--column takes ROLE=NAME, and '{unknown[0]}' is not a role. "
            f"Choose from: {', '.join(ROLES)}."
        )
    # With text=source, the column `source` no longer plays its own role.
    own = {role: role for role in ROLES if role not in given.values()}
    return {role: key for role, key in (own | given).items() if key}


def assign_columns(table: Table, named: Mapping[str, str], needs: Needs) -> dict[str, str]:
    """The key of the column for each role that the table has and the job reads."""
    keys = [column_key(name) for name in table.columns]
    if not any(keys):
        raise InputError(f"{table.name} is empty. It needs a header and a row for each post.")
    wanted = wanted_keys(named)
    if needs.labels == "ignored":
        wanted = {role: key for role, key in wanted.items() if role not in ("label", "split")}
    for role, name in named.items():
        if column_key(role) in wanted and column_key(name) not in keys:
            raise InputError(
                f"{table.name} has no column '{name}' (from --column {role}={name}). "
                f"{_listing(table)}"
            )
    found = {role: key for role, key in wanted.items() if key in keys}
    if twice := [key for key in found.values() if keys.count(key) > 1]:
        raise InputError(
            f"{table.name} has several columns named '{twice[0]}'. Rename all but one."
        )

    unused = [name for name in table.columns if column_key(name) not in found.values()]
    if "text" not in found and "image" not in found:
        raise InputError(
            f"{table.name} has no column 'text' or 'image'. {_listing(table)} Name yours, as in "
            f"{_suggestion('text', unused)} {_suggestion('image', unused)}."
        )
    if needs.labels == "required" and "label" not in found:
        raise InputError(
            f"{table.name} has no column 'label', and this job needs labels. {_listing(table)} "
            f"Name yours, as in {_suggestion('label', unused)}."
        )
    for role in ("text", "image"):
        if role in wanted and role not in found and _lookalike(role, unused):
            log.warning(
                "%s has no column '%s', so its posts are read without one. Did you mean %s?",
                *(table.name, role, _suggestion(role, unused)),
            )
    return found


def _lookalike(role: str, names: list[str]) -> str | None:
    alike = [name for name in names if re.search(_LOOKALIKES[role], column_key(name))]
    return min(alike, key=lambda name: "url" in name.lower(), default=None)


def _suggestion(role: str, names: list[str]) -> str:
    pair = f"{role}={_lookalike(role, names) or 'NAME'}"
    return f'--column "{pair}"' if " " in pair else f"--column {pair}"


def _listing(table: Table) -> str:
    names = [repr(name[:40]) for name in table.columns if name]
    return f"Its columns are {', '.join(names[:30])}{', ...' if len(names) > 30 else ''}."
