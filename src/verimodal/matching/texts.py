"""Near-identical texts in any script, by MinHash. No encoder is needed."""

import hashlib
import html
import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

SIGNATURE_BYTES = 64
"""One byte of each of 64 minimal hashes: enough to compare texts, too little to read one."""

Signatures = NDArray[np.uint8]

# Lengths are in UTF-8 bytes, which carry about as much in every script: a shingle is six Latin
# letters, three Cyrillic ones or two Chinese characters.
_SHINGLE_BYTES = 6
_SHORTEST_DISTINCTIVE_BYTES = 20
_SAME_SHARE = 0.7
_RETOLD_SHARE = 0.2
_BUCKET_MATES = 8
_BATCH_BYTES = 2**16

_MULTIPLIERS = np.frombuffer(
    hashlib.shake_128(b"verimodal minhash").digest(8 * SIGNATURE_BYTES), dtype="<u8"
) | np.uint64(1)

# Links and handles are ASCII or end at a colon, since Chinese goes on without a space after them.
_PACKAGING = re.compile(
    r"""(?:https?:|www\.|pic\.twitter\.com/)[!-~]*
      | (?:\b(?:RT|MT|via)\s*)?(?://)?(?<![A-Za-z0-9])@(?:[\w-]{1,30}[:：]|[A-Za-z0-9_]+)
      | ^\s*RT\b:?""",
    re.VERBOSE | re.IGNORECASE,
)


def claim_of(text: str) -> str:
    """What a post says, without links, retweet marks and mentions; empty if too short to tell.

    Many unrelated posts say "wow" or "so sad", so such a text identifies nothing.
    """
    bare = _PACKAGING.sub(" ", unicodedata.normalize("NFKC", html.unescape(text)))
    claim = " ".join(bare.replace("#", " ").split())
    return claim if len(_letters(claim)) >= _SHORTEST_DISTINCTIVE_BYTES else ""


def sign(texts: Sequence[str]) -> tuple[NDArray[np.int64], Signatures]:
    """Each text's row among the distinct signatures (-1 without a claim), and those signatures."""
    letters_of = {text: _letters(claim_of(text)) for text in set(texts)}
    distinct = sorted(set(letters_of.values()) - {b""})
    row_of = {letters: row for row, letters in enumerate(distinct)}
    rows = np.array([row_of.get(letters_of[text], -1) for text in texts], dtype=np.int64)
    none = np.empty((0, SIGNATURE_BYTES), dtype=np.uint8)
    return rows, np.concatenate([none, *map(_minhash, _batches(distinct))])


def cluster_texts(texts: Sequence[str], *, retold: bool = False) -> NDArray[np.int64]:
    """A number that near-identical texts share, or -1 for a text without a claim.

    With `retold`, it is enough that they have a passage in common, as versions of one story do.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, signatures = sign(texts)
    if not len(signatures):
        return rows
    pairs = _similar_pairs(signatures, signatures, retold)
    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(signatures),) * 2)
    clusters = connected_components(graph, directed=False)[1]
    return np.where(rows < 0, -1, clusters[rows]).astype(np.int64)


def find_known(texts: Sequence[str], known: Signatures) -> NDArray[np.bool_]:
    """Whether each text is near-identical to one of those that gave the `known` signatures."""
    rows, signatures = sign(texts)
    return np.isin(rows, _similar_pairs(signatures, known)[0])


def _letters(claim: str) -> bytes:
    # Combining marks are kept because they are the vowels of Indic scripts and Thai.
    kept = (c for c in claim.casefold() if unicodedata.category(c)[0] in "LNM")
    return "".join(kept).encode()


def _batches(texts: list[bytes]) -> Iterator[list[bytes]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH_BYTES or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _minhash(texts: list[bytes]) -> Signatures:
    lengths = np.array([len(text) for text in texts])
    ends = np.cumsum(lengths)
    joined = np.frombuffer(b"".join(texts), dtype=np.uint8).astype(np.uint64)
    starts = np.flatnonzero(np.arange(len(joined)) + _SHINGLE_BYTES <= np.repeat(ends, lengths))
    shingles = np.zeros(len(starts), dtype=np.uint64)
    for offset in range(_SHINGLE_BYTES):
        shingles = (shingles << np.uint64(8)) | joined[starts + offset]
    shingles *= _MULTIPLIERS[0]
    shingles ^= shingles >> np.uint64(32)
    firsts = np.searchsorted(starts, ends - lengths)
    minima = [np.minimum.reduceat(shingles * multiplier, firsts) for multiplier in _MULTIPLIERS]
    # The top bits of a minimum are nearly always zero, and the bottom ones are poorly mixed.
    return np.asarray(np.stack(minima, axis=1) >> np.uint64(24), dtype=np.uint8)


def _similar_pairs(
    queries: Signatures, known: Signatures, retold: bool = False
) -> NDArray[np.int64]:
    """Rows of `queries` over rows of `known` that are near-identical.

    Only signatures with an equal band of bytes are compared, and each with a few such
    mates alone, so that the work stays linear however many texts follow one template.
    """
    pairs = [np.empty((2, 0), dtype=np.int64)]
    band, share = ("<u2", _RETOLD_SHARE) if retold else ("<u4", _SAME_SHARE)
    for wanted, keys in zip(queries.view(band).T, known.view(band).T, strict=True):
        order = np.argsort(keys, kind="stable")
        first = np.searchsorted(keys[order], wanted, side="left")
        mates = np.searchsorted(keys[order], wanted, side="right") - first
        for mate in range(_BUCKET_MATES):
            rows = np.flatnonzero(mates > mate)
            others = order[first[rows] + mate]
            same = (queries[rows] == known[others]).mean(axis=1) >= share
            pairs.append(np.stack([rows[same], others[same]]))
    return np.concatenate(pairs, axis=1)
