"""The detector folder: JSON, safetensors and a card. Nothing in it is ever run.

Each file of arrays is named after its checksum, and the manifest that names them is replaced last.
So the folder holds the old detector or the new one at every moment, and a user's other files stay.
"""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import ValidationError

from verimodal.core.errors import InputError
from verimodal.core.files import replacing
from verimodal.detection.card import card
from verimodal.detection.manifest import FORMAT, FORMAT_VERSION, Manifest

Arrays = dict[str, NDArray[Any]]

MANIFEST = "manifest.json"
CARD = "CARD.md"
PARTS = ("weights", "held-out", "fingerprints")
_PART_FILE = rf"({'|'.join(PARTS)})\.[0-9a-f]{{12}}\.safetensors"
_LEFTOVER = re.compile(rf"{_PART_FILE}|\.[0-9a-f]{{8}}\.({_PART_FILE}|{MANIFEST}|{CARD})")


def check_target(folder: Path) -> None:
    """Refuse a place that holds anything other than a detector."""
    if folder.is_dir():
        if _stored_manifest(folder) or all(_LEFTOVER.fullmatch(f.name) for f in folder.iterdir()):
            return
        raise InputError(
            f"{folder} holds files and is not a detector, so it was left alone. "
            "Name a new or empty folder."
        )
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, and a detector is a folder. Name a new folder.")


def write(folder: Path, manifest: Manifest, parts: dict[str, Arrays]) -> None:
    check_target(folder)
    checksums = {}
    try:
        for part in PARTS:
            arrays = {name: np.asarray(array, order="C") for name, array in parts[part].items()}
            content = safetensors.numpy.save(arrays)
            checksums[part] = hashlib.sha256(content).hexdigest()
            _write_file(folder / _file_name(part, checksums[part]), content)
        manifest = manifest.model_copy(update={"files": checksums})
        _write_file(folder / MANIFEST, manifest.model_dump_json(indent=1).encode())
        _write_file(folder / CARD, card(manifest).encode())
    except OSError as error:
        raise InputError(
            f"Cannot write the detector {folder}: {error.strerror}. Make room or name another "
            "folder, and train again: the features are cached."
        ) from None
    finally:
        _remove_unused_files(folder)


def read(folder: Path) -> tuple[Manifest, dict[str, Arrays]]:
    if not folder.is_dir():
        raise InputError(f"There is no detector folder {folder}. `verimodal train` makes one.")
    stored = _stored_manifest(folder)
    if stored is None:
        raise InputError(
            f"{folder} is not a detector: its {MANIFEST} is missing or damaged. "
            "Name a folder that `verimodal train` wrote."
        )
    if stored.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{folder} has detector format {stored.get('format_version')}, and this verimodal "
            f"reads format {FORMAT_VERSION}. Upgrade verimodal."
        )
    try:
        manifest = Manifest.model_validate(stored)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise damaged(folder, f"'{field}' in {MANIFEST} is not valid") from None
    return manifest, {part: _read_part(folder, part, manifest) for part in PARTS}


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(
        f"The detector {folder} is damaged: {cause}. Copy it again, or train it again."
    )


def _read_part(folder: Path, part: str, manifest: Manifest) -> Arrays:
    checksum = manifest.files.get(part, "")
    file = folder / _file_name(part, checksum)
    if not file.is_file():
        raise damaged(folder, f"{file.name} is missing")
    content = file.read_bytes()
    if hashlib.sha256(content).hexdigest() != checksum:
        raise damaged(folder, f"{file.name} does not match its checksum")
    try:
        return safetensors.numpy.load(content)
    except safetensors.SafetensorError:
        raise damaged(folder, f"{file.name} is not a safetensors file") from None


def _stored_manifest(folder: Path) -> dict[str, Any] | None:
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return stored if isinstance(stored, dict) and stored.get("format") == FORMAT else None


def _file_name(part: str, checksum: str) -> str:
    return f"{part}.{checksum[:12]}.safetensors"


def _write_file(target: Path, content: bytes) -> None:
    with replacing(target) as partial:
        partial.write_bytes(content)


def _remove_unused_files(folder: Path) -> None:
    in_use = {
        _file_name(*part) for part in (_stored_manifest(folder) or {}).get("files", {}).items()
    }
    with suppress(OSError):
        for file in folder.iterdir():
            if _LEFTOVER.fullmatch(file.name) and file.name not in in_use:
                file.unlink()
