"""Finding an encoder's files: in a folder, in Hugging Face's cache, or else on the hub."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verimodal.core.errors import EncoderError
from verimodal.core.progress import log
from verimodal.core.storage import describe_bytes

WEIGHTS = "model.safetensors"
_SMALL_FILES = (
    "config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_FIRST_OWNERS = {"bert-": "google-bert", "distilbert-": "distilbert"}
"""Owners of the families that are known by a bare name, such as `bert-base-chinese`."""


@dataclass(frozen=True)
class Source:
    name: str
    """A hub name, or a folder's absolute path."""
    revision: str
    """A hub commit, or the hash of a folder's files."""
    folder: Path

    def read_json(self, file: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / file).read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise self.damaged(file, error) from None

    def damaged(self, file: str, cause: object) -> EncoderError:
        return EncoderError(
            f"Cannot read {self.folder / file} of the encoder '{self.name}': {cause}. "
            "Save the encoder again, or delete its download so that it is fetched anew."
        )


def locate(encoder: str, revision: str | None) -> Source:
    """Find an encoder. The network is used only for one that has never been downloaded."""
    path = Path(encoder).expanduser()
    if encoder and path.is_dir():
        return _from_folder(path.resolve(), revision)
    for family, owner in _FIRST_OWNERS.items():
        if encoder.startswith(family) and "/" not in encoder:
            encoder = f"{owner}/{encoder}"
    # `models/brt` is a mistyped path, not a hub name, when there is a folder `models`.
    if not _HUB_NAME.fullmatch(encoder) or Path(encoder).parent.is_dir():
        raise EncoderError(
            f"There is no encoder folder '{encoder}'. Give a folder that holds config.json and "
            f"{WEIGHTS}, or a Hugging Face name such as google-bert/bert-base-uncased."
        )
    if revision is not None and not re.fullmatch(r"\w[\w.-]*", revision):
        raise EncoderError(f"'{revision}' is not a revision of '{encoder}'. Give a commit or tag.")
    folder = _downloaded(encoder, revision) or _download(encoder, revision)
    return Source(encoder, folder.name, folder)


def _from_folder(folder: Path, revision: str | None) -> Source:
    if not (folder / WEIGHTS).is_file():
        raise EncoderError(
            f"The encoder folder {folder} has no {WEIGHTS}. Other weight formats can run code "
            "and are not loaded. Write the folder with transformers' save_pretrained()."
        )
    digest = hashlib.sha256()
    for name in (*_SMALL_FILES, WEIGHTS):
        if (folder / name).is_file():
            with (folder / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    if revision not in (None, digest.hexdigest()):
        raise EncoderError(
            f"The files in {folder} have changed since they were used in training. "
            "Put the earlier encoder back, or train again with this one."
        )
    return Source(str(folder), digest.hexdigest(), folder)


def _downloaded(name: str, revision: str | None) -> Path | None:
    """Read the hub cache's documented layout, which spares importing its HTTP client."""
    from huggingface_hub.constants import HF_HUB_CACHE

    root = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    branch = root / "refs" / (revision or "main")
    commit = branch.read_text().strip() if branch.is_file() else revision
    # A download by commit, as for a detector, records no branch. Any commit will then do.
    for folder in sorted(root.glob(f"snapshots/{commit or '*'}")):
        present = {file for file in (WEIGHTS, *_SMALL_FILES) if (folder / file).is_file()}
        # timm keeps the preprocessing in config.json. All others need one more file.
        if {WEIGHTS, "config.json"} <= present and (len(present) > 2 or name.startswith("timm/")):
            return folder
    return None


def _download(name: str, revision: str | None) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    try:
        size = hub.get_hf_file_metadata(hub.hf_hub_url(name, WEIGHTS, revision=revision)).size
        log.info("Downloading the encoder %s (%s), once.", name, describe_bytes(size or 0))
        # The weights come last, so that their presence shows that the download is whole.
        hub.snapshot_download(name, revision=revision, allow_patterns=list(_SMALL_FILES))
        return Path(hub.hf_hub_download(name, WEIGHTS, revision=revision)).parent
    except HfHubHTTPError as error:
        raise EncoderError(
            f"Hugging Face does not give {WEIGHTS} of '{name}' (HTTP "
            f"{error.response.status_code}). Check the name, or give another encoder or an "
            "encoder's folder, as with --image-encoder or compare's --replace-encoder."
        ) from None
    except Exception as error:  # the hub's HTTP client has no base class in common with OSError
        cause = str(error).partition("\n")[0].rstrip(".")
        raise EncoderError(
            f"Cannot download the encoder '{name}': {cause}. Its first use needs the network and "
            "room on the disk. Run this again with both, or copy Hugging Face's cache (HF_HOME) "
            "from a machine that has the encoder."
        ) from None
