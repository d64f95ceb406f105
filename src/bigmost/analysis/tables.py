"""Render tables as Markdown and LaTeX."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Self

import pandas as pd

_LATEX_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX_ESCAPES |= {"±": r"$\pm$", "<": "$<$", ">": "$>$"} | {c: f"\\{c}" for c in "&%$#_{}"}
_LATEX_ESCAPES |= {"|": r"\textbar{}", "[": "{[}", "“": "``", "”": "''"}


class Bold(str):
    """A cell that is set in bold."""


class GroupedHeader(str):
    """A header cell. LaTeX sets its `group` on a line above, across the columns that share it."""

    group: str
    name: str

    def __new__(cls, group: str, name: str) -> Self:
        header = super().__new__(cls, f"{group}, {name}")
        header.group, header.name = group, name
        return header


def format_mean_and_sd(mean: float, sd: float) -> str:
    if pd.isna(mean):
        return ""
    return f"{mean:.2f}" if pd.isna(sd) else f"{mean:.2f} ± {sd:.2f}"


def format_rows(table: pd.DataFrame) -> list[list[str]]:
    """Return a header and rows of text, without the column that names the preset."""

    def format_cell(value: object) -> str:
        return "" if pd.isna(value) else f"{value:.3f}" if isinstance(value, float) else str(value)

    table = table.drop(columns="preset", errors="ignore")
    header = [str(name).replace("_", " ") for name in table]
    return [header, *([*map(format_cell, row)] for row in table.itertuples(index=False))]


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_<>|&\[\]])", r"\\\1", text)


def render_markdown(caption: str, rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Columns are padded, so the text also reads in a terminal."""

    def format_cell(text: str) -> str:
        escaped = escape_markdown(text)
        return f"**{escaped}**" if isinstance(text, Bold) else escaped

    cells = [[format_cell(text) for text in row] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |" for row in cells]
    return "\n".join([caption, "", *lines, ""])


def render_latex(caption: str, rows: Sequence[Sequence[str]], label: str) -> str:
    """It needs no package."""

    def format_cell(text: str) -> str:
        narrow = text.replace(" ± ", "±")  # so that Table 1 fits an article's text width
        escaped = "".join(_LATEX_ESCAPES.get(character, character) for character in narrow)
        return rf"\textbf{{{escaped}}}" if isinstance(text, Bold) else escaped

    header, *body = rows
    lines = [[format_cell(getattr(text, "name", text)) for text in header]]
    if any(groups := [getattr(text, "group", "") for text in header]):
        spans = [(len(list(cells)), format_cell(group)) for group, cells in groupby(groups)]
        lines.insert(0, [rf"\multicolumn{{{width}}}{{c}}{{{group}}}" for width, group in spans])
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\scriptsize\setlength{\tabcolsep}{2.5pt}",
            rf"\begin{{tabular}}{{{'l' * len(header)}}}",
            r"\hline",
            *(" & ".join(line) + r" \\" for line in lines),
            r"\hline",
            *(" & ".join(map(format_cell, row)) + r" \\" for row in body),
            r"\hline",
            r"\end{tabular}",
            rf"\caption{{{format_cell(caption)}}}",
            rf"\label{{{label}}}",
            r"\end{table}",
            "",
        ]
    )


def render_table(
    stem: str, caption: str, rows: Sequence[Sequence[str]], label: str, number: str = ""
) -> dict[str, str]:
    """Return the text of `<stem>.md` and `<stem>.tex`. LaTeX supplies its own `number`."""
    return {
        f"{stem}.md": render_markdown(f"{number} {caption}".lstrip(), rows),
        f"{stem}.tex": render_latex(caption, rows, label),
    }


def get_display_name(model: str | None) -> str:
    return "FiLM" if model == "film" else str(model)
