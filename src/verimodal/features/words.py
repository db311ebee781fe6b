"""Splitting a text into words, also where it is written without spaces."""

import re

_CHINESE = re.compile("([\u3400-\u9fff]+)")
_WORD = re.compile(r"\w+(?:'\w+)?")


def split_words(text: str) -> list[str]:
    import rjieba

    words: list[str] = []
    for part in _CHINESE.split(text):
        words += rjieba.cut(part) if _CHINESE.match(part) else _WORD.findall(part)
    return words
