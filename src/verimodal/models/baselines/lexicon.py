"""Word categories, as LIWC counts them: from a user's `.dic` file, or from open sources."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verimodal.core.errors import InputError
from verimodal.data.readers.formats.base import Source
from verimodal.data.readers.formats.text import TextFile
from verimodal.features.cleaning import clean
from verimodal.features.words import split_words

_FUNCTION_WORDS = {
    "i": "i me my mine myself i'm i've i'd i'll 我",
    "we": "we us our ours ourselves we're we've 我们 咱们 大家",
    "you": "you your yours yourself you're you've u 你 您 你们",
    "he_or_she": "he him his she her hers himself herself he's she's 他 她",
    "they": "they them their theirs themselves they're 他们 她们",
    "impersonal": "it its it's this that these those something anything 它 这 那 这个 那个",
    "article": "a an the",
    "preposition": "about after at before by for from in into of on over to with 在 从 对 向 把 被",
    "conjunction": "and or but so because although while if when 和 或 但 但是 因为 所以 如果",
    "auxiliary": "am is are was were be been has have had do does did will 是 有 会 了 的",
    "negation": "no not never none nobody nothing without don't can't isn't won't 不 没 没有 别 无",
    "question": "what why how who where which 什么 为什么 怎么 谁 哪 吗 呢",
    "certainty": "always definitely certainly must sure every all proof 一定 绝对 肯定 必须 都",
    "doubt": "maybe perhaps might may could seems allegedly reportedly 可能 也许 据说 好像",
}
_SIGNS = ("!！", "?？", ".。", ",，", ":：;；", "\"“”'‘’", "(（【[", "-—", "#", "@")
_STRONG_FEELING = 2
_LONG_WORD = 7
_MOST_CHARACTERS = 100_000


@dataclass(frozen=True)
class Lexicon:
    categories: dict[str, list[str]]
    """Each category's words. One that ends in * stands for all that begin so."""

    @classmethod
    def open_default(cls) -> "Lexicon":
        """Function words in English and Chinese, and VADER's words of feeling (MIT licence)."""
        from vaderSentiment.vaderSentiment import BOOSTER_DICT, SentimentIntensityAnalyzer

        categories = {name: words.split() for name, words in _FUNCTION_WORDS.items()}
        for word, feeling in SentimentIntensityAnalyzer().lexicon.items():
            strength = "strong" if abs(feeling) >= _STRONG_FEELING else "mild"
            name = f"{strength}_{'positive' if feeling > 0 else 'negative'}"
            categories.setdefault(name, []).append(word)
        for word, boost in BOOSTER_DICT.items():
            categories.setdefault("booster" if boost > 0 else "softener", []).append(word)
        return cls(categories)

    @classmethod
    def read(cls, path: Path) -> "Lexicon":
        """Between two lines of %, numbered categories. Below, words and their numbers."""
        lines = TextFile.of(Source(str(path), path), None).lines()
        parts = re.split(r"(?m)^%$", "\n".join(line.strip() for line in lines), maxsplit=2)
        names = re.findall(r"(?m)^(\d+)[ \t]+(\S+)", parts[1]) if len(parts) == 3 else []
        members: dict[int, list[str]] = {int(number): [] for number, _ in names}
        for word, numbers in re.findall(r"(?m)^(\S+)((?:[ \t]+\d+)+)$", parts[-1]):
            for number in map(int, numbers.split()):
                members.get(number, []).append(word.lower())
        if not any(members.values()):
            raise InputError(
                f"{path} is not a LIWC dictionary. That lists numbered categories between two "
                "lines of %, and then words, each with the numbers of its categories."
            )
        return cls({f"{number} {name}": members[int(number)] for number, name in names})

    @cached_property
    def _columns(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, words in enumerate(self.categories.values()):
            for word in words:
                columns.setdefault(word, []).append(column)
        return columns

    def measure(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """For each text, its length, and each category's and each sign's share of its words."""
        return np.array([self._measure(text[:_MOST_CHARACTERS]) for text in texts], np.float32)

    def _measure(self, text: str) -> list[float]:
        text = clean(text, "links")
        words = split_words(text.replace("’", "'"))
        counts = [0] * len(self.categories)
        for word in words:
            for column in self._columns_of(word.lower()):
                counts[column] += 1
        counts += [sum(map(text.count, signs)) for signs in _SIGNS]
        counts += [
            sum(len(word) >= _LONG_WORD for word in words),
            sum(word.isdigit() for word in words),
            sum(word.isupper() and len(word) > 1 for word in words),
        ]
        return [len(words), *(count / max(len(words), 1) for count in counts)]

    def _columns_of(self, word: str) -> list[int]:
        """Those of the word itself, or else of its longest listed beginning."""
        entries = (word, *(f"{word[:end]}*" for end in range(min(len(word), 40), 0, -1)))
        return next((self._columns[entry] for entry in entries if entry in self._columns), [])
