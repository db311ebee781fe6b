"""Which labels mean fake. Numbers and true/false are never guessed: data sets disagree on them."""

import re
from unicodedata import normalize

from verimodal.core.post import Label
from verimodal.data.readers.cells import CellError, as_optional

_FAKE = "fake fakes fakenews rumor rumors rumour rumours misinformation disinformation hoax 谣言"
_REAL = "real reals realnews nonrumor nonrumors nonrumour nonrumours notfake truth genuine 非谣言"
_WORDS: dict[str, Label] = {
    **dict.fromkeys(_FAKE.split(), "fake"),
    **dict.fromkeys(_REAL.split(), "real"),
}
_UNDECIDED = ("unclear", "unknown", "unverified", "unlabelled", "unlabeled")


def label_of_word(word: str) -> Label | None:
    return _WORDS.get(_key(word))


class LabelReader:
    """Reads one column. With `fake_label`, the one other value that it meets is real."""

    def __init__(self, fake_label: str | None) -> None:
        self._fake_label = fake_label
        self._other: str | None = None

    def __call__(self, cell: object) -> Label | None:
        text = as_optional(cell)
        if text is None:
            return None
        if self._fake_label is not None and _key(text) == _key(self._fake_label):
            return "fake"
        if _key(text) in _UNDECIDED:
            return None
        word, text = label_of_word(text), text[:40]
        if self._fake_label is None:
            if word is None:
                raise CellError(
                    f"cannot tell whether the label {text!r} means fake or real. Say which value "
                    "is fake with --fake-label VALUE, or write the labels as fake and real"
                )
            return word
        if word == "fake":
            raise CellError(
                f"the label is {text!r}, but --fake-label says that {self._fake_label!r} means "
                "fake. Correct the option, or leave it out"
            )
        self._other = self._other or text
        if _key(text) != _key(self._other):
            raise CellError(
                f"the labels {self._other!r} and {text!r} both differ from --fake-label "
                f"{self._fake_label}, and only one value can mean real. Check the option, or "
                "use a column with two values"
            )
        return "real"


def _key(label: str) -> str:
    label = normalize("NFKC", label).rstrip(".")
    if number := re.fullmatch(r"([+-]?\d+)(?:[.,]0+)?", label.strip()):
        return number[1].removeprefix("+")
    return re.sub(r"[\s_\-\u200b]+", "", label.casefold())
