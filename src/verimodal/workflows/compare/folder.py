"""A comparison's folder. Its stored runs stay; all else is rewritten by each comparison."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from verimodal.core.errors import InputError
from verimodal.core.files import replacing
from verimodal.reports.plots import Plot

RUNS = "runs"
_MARK = ".verimodal-comparison"
_RESULT = re.compile(r"table\.(md|csv|tex)|report\.html|comparison\.json|differences\.csv")


def claim(folder: Path, data: Path | None, inputs: Iterable[Path]) -> None:
    """Refuse a place where results would replace, or be taken for, anything of the user's."""
    if folder.exists() and not (folder.is_dir() and _is_ours_or_empty(folder)):
        raise InputError(f"{folder} is not a comparison, so it was left alone. Name a new folder.")
    if data and data.is_dir() and folder.resolve().is_relative_to(data.resolve()):
        raise InputError(f"{folder} lies inside the data {data}. Name a folder outside it.")
    listed = _listed(folder)
    for path in filter(None, (data, *inputs)):
        if path.resolve().is_relative_to(folder.resolve()):
            name = path.resolve().relative_to(folder.resolve()).as_posix()
            if name in listed or _RESULT.fullmatch(name):
                raise InputError(f"{path} would be overwritten. Move it, or name another folder.")
    (folder / RUNS).mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()


def write(folder: Path, files: Mapping[str, bytes | str], *, complete: bool = False) -> None:
    """With `complete`, what an earlier comparison wrote beyond these files is removed."""
    earlier = _listed(folder)
    (folder / _MARK).write_text("\n".join(sorted(earlier | files.keys())))
    for name, content in files.items():
        with replacing(folder / name) as partial:
            partial.write_bytes(
                content if isinstance(content, bytes) else content.encode(errors="replace")
            )
    if complete:
        for name in earlier - files.keys():
            if _RESULT.fullmatch(name) or re.fullmatch(r"(plots|splits)/[\w-]+\.(png|csv)", name):
                (folder / name).unlink(missing_ok=True)
        (folder / _MARK).write_text("\n".join(sorted(files)))


def plot_files(plots: Sequence[Plot]) -> dict[str, bytes]:
    names = (re.sub(r"[^a-z0-9]+", "-", plot.title.lower()).strip("-")[:100] for plot in plots)
    return {f"plots/{name}.png": plot.png() for name, plot in zip(names, plots, strict=True)}


def _is_ours_or_empty(folder: Path) -> bool:
    return (folder / _MARK).is_file() or not any(folder.iterdir())


def _listed(folder: Path) -> set[str]:
    return set((folder / _MARK).read_text().split()) if (folder / _MARK).is_file() else set()
