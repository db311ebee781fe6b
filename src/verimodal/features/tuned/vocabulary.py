"""Tokenising a few texts without loading a huge vocabulary.

Loading SigLIP 2's 256,000 tokens and 580,000 merges takes longer than all the rest of a check.
Byte-pair encoding can only make tokens that occur in the text, so a tokenizer that holds just
those, with their merges in the same order, gives the same ids.
"""

import json
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from verimodal.core.storage import CacheError
from verimodal.features.sources import Source
from verimodal.features.tokens import plain
from verimodal.features.tuned.prepared import prepared


class Vocabulary:
    def __init__(self, source: Source) -> None:
        with prepared(source, "vocabulary", lambda path: _write_index(source, path)) as path:
            self._frame = json.loads(path.with_suffix(".json").read_bytes())
            self._index = sqlite3.connect(path.with_suffix(".sqlite"), check_same_thread=False)
        self._lock = threading.Lock()

    def __del__(self) -> None:
        if hasattr(self, "_index"):
            self._index.close()

    def tokenizer_for(self, texts: Sequence[str]) -> Tokenizer | None:
        """A tokenizer for these texts alone. None when the encoder's is of another kind."""
        if self._frame is None:
            return None
        frame, longest = self._frame["tokenizer"], self._frame["longest"]
        rule = frame["normalizer"]
        pieces = {
            text[start:end]
            for text in {text.replace(rule["pattern"]["String"], rule["content"]) for text in texts}
            for start in range(len(text))
            for end in range(start + 1, min(start + longest, len(text)) + 1)
        }
        vocabulary, merges = dict(frame["model"]["vocab"]), []
        query = "SELECT token, number, merges FROM json_each(?) CROSS JOIN tokens ON token = value"
        with self._lock:
            found = self._index.execute(query, [json.dumps([*pieces], ensure_ascii=False)])
            for token, number, ways in found:
                vocabulary[token] = number
                merges += [(rank, token[:cut], token[cut:]) for rank, cut in json.loads(ways)]
        model = frame["model"] | {"vocab": vocabulary, "merges": [m[1:] for m in sorted(merges)]}
        return plain(Tokenizer.from_str(json.dumps(frame | {"model": model})))


def _write_index(source: Source, path: Path) -> None:
    """The tokens with their merges in SQLite, and the rest of the tokenizer in JSON."""
    tokenizer = source.read_json("tokenizer.json")
    if not _is_plain_byte_pair(tokenizer):
        path.with_suffix(".json").write_text("null")
        path.with_suffix(".sqlite").touch()
        return
    vocabulary = tokenizer["model"]["vocab"]
    ways: dict[str, list[tuple[int, int]]] = {}
    for rank, (left, right) in enumerate(tokenizer["model"]["merges"]):
        ways.setdefault(left + right, []).append((rank, len(left)))
    rows = ((t, vocabulary[t], json.dumps(ways.get(t, []))) for t in sorted(vocabulary))
    try:
        with closing(sqlite3.connect(path.with_suffix(".sqlite"))) as index, index:
            index.execute("CREATE TABLE tokens (token PRIMARY KEY, number, merges) WITHOUT ROWID")
            index.executemany("INSERT INTO tokens VALUES (?, ?, ?)", rows)
    except sqlite3.OperationalError as error:
        raise CacheError(error) from None
    # These can be given without occurring in the text.
    always = {token["content"] for token in tokenizer["added_tokens"]}
    always |= {f"<0x{byte:02X}>" for byte in range(256)} | {tokenizer["model"]["unk_token"]}
    tokenizer["model"] |= {"vocab": {t: vocabulary[t] for t in always & vocabulary.keys()}}
    tokenizer["model"]["merges"] = []
    frame = {"tokenizer": tokenizer, "longest": max(map(len, vocabulary))}
    path.with_suffix(".json").write_text(json.dumps(frame))


def _is_plain_byte_pair(tokenizer: dict[str, Any]) -> bool:
    """Whether tokens are pieces of the text after one replacement, as in Gemma's tokenizer."""
    model, normalizer = tokenizer["model"], tokenizer.get("normalizer") or {}
    return (
        model.get("type") == "BPE"
        and not (model.get("continuing_subword_prefix") or model.get("end_of_word_suffix"))
        and all(isinstance(merge, list) for merge in model["merges"][:1])
        and all(token["content"] in model["vocab"] for token in tokenizer["added_tokens"])
        and normalizer.get("type") == "Replace"
        and "String" in normalizer["pattern"]
        and (tokenizer.get("pre_tokenizer") or {"type": "Split"})["type"] == "Split"
    )
