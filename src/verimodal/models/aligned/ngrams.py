"""Hashed character n-grams: wording and spelling in any script, with no tokenizer."""

import unicodedata

import numpy as np
from numpy.typing import NDArray

from verimodal.features.cleaning import clean

Hashes = NDArray[np.uint32]

_LONGEST = 4
_CHARACTERS_READ = 20_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def hash_ngrams(text: str) -> Hashes:
    """The distinct hashes of the text's runs of one to four characters, sorted."""
    plain = unicodedata.normalize("NFKC", clean(text[:_CHARACTERS_READ], "links")).lower()
    codes = np.frombuffer(f" {plain} ".encode("utf-32-le"), np.uint32).astype(np.uint64)
    state, found = np.zeros_like(codes), []
    for last in range(min(_LONGEST, len(codes))):
        state = (state[: len(codes) - last] + codes[last:]) * _MIXER
        state ^= state >> np.uint64(29)
        found.append((state * _MIXER) >> np.uint64(32))
    return np.unique(np.concatenate(found).astype(np.uint32))


def ngram_vector(hashes: Hashes, vocabulary: Hashes) -> tuple[NDArray[np.intp], float]:
    """A text's places in the sorted vocabulary, and the value that it has at each of them."""
    places = np.searchsorted(vocabulary, hashes)
    inside = places < len(vocabulary)
    known = places[inside][vocabulary[places[inside]] == hashes[inside]]
    return known, len(hashes) ** -0.5
