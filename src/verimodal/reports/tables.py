"""One table of results, as Markdown, CSV and LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from verimodal.data.spreadsheets import csv_bytes

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": r"\textbar{}",
    "[": "{[}",
    "±": r"$\pm$",
    "–": "--",
}


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = field(default_factory=list)

    def markdown(self) -> str:
        cells = [[_for_markdown(cell) for cell in row] for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells]
        notes = [f"- {_for_markdown(note)}" for note in self.notes]
        return "\n".join([f"## {_for_markdown(self.title)}", "", *lines, "", *notes, ""])

    def latex(self) -> str:
        """It needs the package booktabs."""
        header, *rows = (
            " & ".join(map(_for_latex, row)) + r" \\" for row in (self.columns, *self.rows)
        )
        lines = [
            r"\begin{table}",
            r"\centering",
            rf"\begin{{tabular}}{{l{'r' * (len(self.columns) - 1)}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            rf"\caption{{{_for_latex(' '.join([f'{self.title}.', *self.notes]))}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def csv(self) -> bytes:
        return csv_bytes([self.columns, *self.rows], first=True)


def _for_markdown(text: str) -> str:
    return re.sub(r"[\\|*`\[]|<(?![\d ])", r"\\\g<0>", " ".join(text.split()))


def _for_latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))
