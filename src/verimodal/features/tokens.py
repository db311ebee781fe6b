"""Texts as an encoder takes them: rows of token ids."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from verimodal.features.architectures import Architecture
from verimodal.features.sources import Source

Ids = NDArray[np.int64]
_LONGEST_TOKEN = 40
"""Characters. Bounds the work on a text of which only the start is read."""


def load_tokenizer(source: Source) -> Tokenizer:
    """The encoder's tokenizer, neither padding nor truncating."""
    file = source.folder / "tokenizer.json"
    try:
        if not file.is_file() and (source.folder / "vocab.txt").is_file():
            from transformers import BertTokenizer

            tokenizer = BertTokenizer.from_pretrained(source.folder).backend_tokenizer
        else:
            tokenizer = Tokenizer.from_file(str(file))
    except Exception as error:  # tokenizers raises nothing narrower
        raise source.damaged(file.name, error) from None
    return plain(tokenizer)


def plain(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # "[SEP]" in a post is the post's text, not an instruction to the encoder.
    tokenizer.encode_special_tokens = True
    return tokenizer


def readable_start(text: str, length: int) -> str:
    return text[: length * _LONGEST_TOKEN]


def to_ids(
    architecture: Architecture, tokenizer: Tokenizer, texts: Sequence[str], length: int
) -> list[Ids]:
    """For each text, the rows that the encoder runs on."""
    if architecture.model_type == "siglip":
        return _padded_windows(tokenizer, texts, length, architecture.longest_input)
    return _unpadded_rows(tokenizer, texts, length)


def _unpadded_rows(tokenizer: Tokenizer, texts: Sequence[str], length: int) -> list[Ids]:
    """For each text, (1, at most `length`), special tokens included."""
    rows = []
    for text in texts:
        encoding = tokenizer.encode(text, add_special_tokens=False)
        encoding.truncate(length - tokenizer.num_special_tokens_to_add(False))
        rows.append(np.array([tokenizer.post_process(encoding).ids], np.int64))
    return rows


def _padded_windows(
    tokenizer: Tokenizer, texts: Sequence[str], length: int, window: int
) -> list[Ids]:
    """For each text, (windows, `window`): SigLIP pools the last position, so it needs padding.

    The windows share the tokens evenly, since one with a few left-over words would mean little.
    """
    ending = tokenizer.encode("").ids
    room = window - len(ending)
    limit = length - len(ending) * -(-length // window)
    results = []
    for text in texts:
        ids = tokenizer.encode(text, add_special_tokens=False).ids[:limit]
        parts = np.array_split(ids, max(1, -(-len(ids) // room)))
        windows = np.full((len(parts), window), tokenizer.token_to_id("<pad>") or 0, np.int64)
        for row, part in zip(windows, parts, strict=True):
            row[: len(part) + len(ending)] = [*part, *ending]
        results.append(windows)
    return results
