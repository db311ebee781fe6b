"""A folder that is no public data set: one table, or one post for each picture."""

import os
from collections.abc import Iterator
from pathlib import Path

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Label, Post
from verimodal.core.progress import log
from verimodal.data.file_kinds import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from verimodal.data.options import Needs, ReadOptions
from verimodal.data.readers.formats.opening import TABLE_SUFFIXES
from verimodal.data.readers.labels import label_of_word
from verimodal.data.readers.table import read_table

# "~$" starts the lock file of a workbook that is open in Excel.
_HIDDEN = (".", "~$", "__MACOSX", "@eaDir")


def read_folder(folder: Path, options: ReadOptions, needs: Needs) -> Iterator[Post]:
    tables = _tables_in(folder)
    if len(tables) == 1:
        log.info("Reading %s, the table in that folder.", tables[0])
        return read_table(tables[0], options, needs)
    if tables:
        names = ", ".join(table.name for table in tables[:10])
        raise InputError(
            f"{folder} holds several tables ({names}). Name the one to read, or move them "
            "elsewhere to read the folder's pictures."
        )
    return _picture_posts(folder, options, needs)


def visible_files(folder: Path) -> Iterator[Path]:
    """All files under a folder, in a fixed order. Links are followed, to each folder once."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot list {error.filename}: {error.strerror}.")

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith(_HIDDEN))


def pictures_under(folder: Path) -> Iterator[Path]:
    files = visible_files(folder) if folder.is_dir() else ()
    return (path for path in files if path.suffix.lower() in PICTURE_SUFFIXES)


def _tables_in(folder: Path) -> list[Path]:
    names = [path for path in sorted(folder.glob("*")) if not path.name.startswith(_HIDDEN)]
    pictures = {path.name for path in names if path.suffix.lower() in PICTURE_SUFFIXES}
    described = pictures | {Path(name).stem for name in pictures}
    # Photo exports put a .json of metadata beside each picture.
    return [
        path
        for path in names
        if path.suffix.lower() in TABLE_SUFFIXES
        and not (path.suffix.lower() == ".json" and path.stem in described)
        and path.is_file()
    ]


def _picture_posts(folder: Path, options: ReadOptions, needs: Needs) -> Iterator[Post]:
    # A video gets a row, which says that it is one; so does a download without a suffix.
    suffixes = PICTURE_SUFFIXES | VIDEO_SUFFIXES | {""}
    skipped, examples = 0, list[str]()
    for path in visible_files(folder):
        inside = path.relative_to(folder)
        if path.suffix.lower() not in suffixes or path.name in ("LICENSE", "README"):
            skipped, examples = skipped + 1, [*examples, inside.as_posix()][:3]
            continue
        label = _label((folder.resolve().name, *inside.parts[:-1]), options.fake_label)
        if label is None and needs.labels == "required":
            raise InputError(
                f"{path} has no label, and this job needs labels. Put the pictures in folders "
                "named fake and real, name the fakes' folder with --fake-label, or give a table."
            )
        # A name that is not valid Unicode could not be written to any output.
        name = inside.as_posix().encode(errors="replace").decode()
        yield Post(name, images=(ImageRef(str(folder / name), path),), label=label)
    if skipped:
        log.info(
            "Skipped %s files in %s that are not pictures, such as %s.",
            *(f"{skipped:,}", folder, ", ".join(examples)),
        )


def _label(folders: tuple[str, ...], fake_label: str | None) -> Label | None:
    """From the innermost folder that is named as a label."""
    for name in reversed(folders):
        if fake_label is not None and name.casefold() == fake_label.casefold():
            return "fake"
        if label := label_of_word(name):
            return label
    return None
