"""Whether an encoder's vocabulary was made for the script that texts are written in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from verimodal.features.cleaning import clean

MULTILINGUAL_VOCABULARY = 100_000
"""A vocabulary of this many tokens is taken to cover every common script."""

_SHARE_OF_VOCABULARY = 0.3
_SHARE_OF_TEXTS = 0.1
_MOST_TEXTS = 2_000
_CHINESE = "Chinese or Japanese"
_NAMES = {"CJK": _CHINESE, "HIRAGANA": _CHINESE, "KATAKANA": _CHINESE, "HANGUL": "Korean"}
_SYLLABIC = {_CHINESE, "Korean"}
_NOT_SCRIPTS = {"", "MATHEMATICAL", "FULLWIDTH", "MODIFIER"}
_ENCODERS = {"Latin": "google-bert/bert-base-uncased", _CHINESE: "google-bert/bert-base-chinese"}


def vocabulary_scripts(tokens: Iterable[str]) -> set[str]:
    """The scripts that an encoder knows well. Most vocabularies hold a few letters of others."""
    counts = Counter(filter(None, map(_main_script, tokens)))
    return {name for name, n in counts.items() if n >= _SHARE_OF_VOCABULARY * counts.total()}


def mismatch(encoder: str, known: set[str], texts: Sequence[str]) -> str | None:
    sample = texts[:: 1 + len(texts) // _MOST_TEXTS]
    # Links and account names are in Latin letters whatever the language.
    words = (re.sub(r"@\w+", "", clean(text[:2_000], "links"), flags=re.ASCII) for text in sample)
    scripts = list(filter(None, map(_main_script, words)))
    foreign = Counter(script for script in scripts if script not in known)
    if not foreign or foreign.total() < _SHARE_OF_TEXTS * len(scripts):
        return None
    script, count = foreign.most_common(1)[0]
    share = count / len(scripts)
    subject = "The text is" if len(texts) == 1 else f"{share:.0%} of the texts are"
    multilingual = "google-bert/bert-base-multilingual-cased"
    remedy = _ENCODERS.get(script, multilingual) if share > 1 - _SHARE_OF_TEXTS else multilingual
    return (
        f"{subject} in {script} script, which the text encoder '{encoder}' reads poorly. "
        f"Train with a text encoder that knows it, such as {remedy}."
    )


def _main_script(text: str) -> str | None:
    weights: Counter[str] = Counter()
    for script in filter(None, map(_script, text)):
        weights[script] += 3 if script in _SYLLABIC else 1
    return max(weights, key=weights.__getitem__, default=None)


@lru_cache(maxsize=2**15)
def _script(character: str) -> str | None:
    first_word = unicodedata.name(character, "").partition(" ")[0]
    if not character.isalpha() or first_word in _NOT_SCRIPTS:
        return None
    return _NAMES.get(first_word, first_word.title())
