"""Lines of text from a file in any encoding."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import chardet

from verimodal.core import limits
from verimodal.core.errors import InputError
from verimodal.data.readers.formats.base import Source

_SAMPLE_BYTES = 2**20
_REMEDY = "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding gb18030."


@dataclass(frozen=True, slots=True)
class TextFile:
    source: Source
    encoding: str
    guessed: bool = False

    @classmethod
    def of(cls, source: Source, encoding: str | None) -> "TextFile":
        if encoding:
            return cls(source, encoding)
        with source.open() as file:
            found = chardet.detect(
                file.read(_SAMPLE_BYTES),
                max_bytes=_SAMPLE_BYTES // 2,
                encoding_era=chardet.EncodingEra.MODERN_WEB,
                prefer_superset=False,
            )["encoding"]
        encoding = "utf-8" if found in (None, "ascii") else str(found)
        return cls(source, encoding, guessed=not encoding.lower().startswith("utf"))

    def lines(self, *, limit: int | None = None) -> Iterator[str]:
        """Each line with its own ending. Bytes that do not fit the encoding are an error."""
        name, limit = self.source.name, limit or limits.MAX_LINE_CHARACTERS
        with self.source.open() as file:
            try:
                text = io.TextIOWrapper(file, self.encoding, newline="")
                for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
                    if len(line) > limit:
                        raise InputError(
                            f"{name}, row {number}: the line is over the limit of {limit:,} "
                            "characters. Check that the file is a table with one post a row."
                        )
                    yield line.removeprefix("\ufeff")
            except LookupError:
                raise InputError(f"Unknown encoding '{self.encoding}'. {_REMEDY}") from None
            except UnicodeDecodeError as error:
                near = error.object[max(error.start - 30, 0) : error.end + 10]
                raise InputError(
                    f"{name} is not {self.encoding} text near "
                    f"{near.decode(self.encoding, 'replace')!r}. {_REMEDY}"
                ) from None
            except UnicodeError as error:
                raise InputError(f"{name}: {error}. {_REMEDY}") from None

    def notice(self) -> str | None:
        """Legacy encodings cannot be told apart for certain, so show what the guess gives."""
        if not self.guessed:
            return None
        words = (word for line in self.lines() for word in line.split() if not word.isascii())
        sample = " ".join(word[:30] for word, _ in zip(words, range(5), strict=False))
        return (
            f"{self.source.name} is not UTF-8 and was read as {self.encoding}, which gives "
            f"{sample!r}. If that is wrong, name the encoding with --encoding."
        )
