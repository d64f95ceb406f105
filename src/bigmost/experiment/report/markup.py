"""Convert Markdown and DataFrames to the report's HTML."""

import re
from dataclasses import dataclass
from itertools import takewhile

import pandas as pd
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from bigmost.analysis.tables import format_rows

NUMBER_PATTERN = re.compile(r"-?\d+(\.\d+)?( .*)?")


@dataclass(frozen=True)
class Table:
    rows: list[list[Markup]]
    """The first is the header."""

    @property
    def label_widths(self) -> list[int]:
        """The width in characters of each leading column that labels the rows."""
        columns = [[cell.striptags() for cell in cells] for cells in zip(*self.rows, strict=True)]
        labels = takewhile(lambda cells: not any(map(NUMBER_PATTERN.fullmatch, cells[1:])), columns)
        return [max(map(len, cells)) for cells in [*labels][: len(columns) - 1] or columns[:1]]


def convert_frame(frame: pd.DataFrame) -> Table:
    return Table([[*map(escape, row)] for row in format_rows(frame)])


def pivot_intervals(table: pd.DataFrame, rows: str, columns: str) -> pd.DataFrame:
    """Return each interval as text, with the item counts in the header."""
    names = [f"{row[columns]}, {row['items']:,} items" for _, row in table.iterrows()]
    texts = table["low"].map("{:.2f}".format) + " to " + table["high"].map("{:.2f}".format)
    cells = table.assign(name=names, text=texts)
    return cells.pivot_table("text", rows, "name", aggfunc="first", sort=False).reset_index()


def parse_markdown_table(text: str) -> tuple[Markup, Table]:
    """Return the caption, without any number, and the table of a file such as table1.md."""
    parser = MarkdownIt("js-default")
    caption, *tokens = parser.parse(re.sub(r"^Table \d+\. ", "", text))[1:]
    rows: list[list[Markup]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(Markup(parser.renderInline(token.content)))
    return Markup(parser.renderInline(caption.content)), Table(rows)


def render_markdown(text: str, heading_offset: int = 0) -> Markup:
    """Return HTML, with lower headings. Links become text, as their targets are not included."""
    parser = MarkdownIt("js-default")
    tokens = parser.parse(text)
    for token in tokens:
        if token.type.startswith("heading"):
            token.tag = f"h{int(token.tag[1]) + heading_offset}"
        token.children = [each for each in token.children or [] if not each.type.startswith("link")]
    html = parser.renderer.render(tokens, parser.options, {})
    return Markup(re.sub(r"(?s)<table>.*?</table>", r'<div class="scroll">\g<0></div>', html))
