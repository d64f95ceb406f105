"""The tables compile, with no package, and fit the text width of an article."""

import re
import subprocess

import pytest

from bigmost.analysis.tables import render_latex

pytestmark = pytest.mark.slow

DOCUMENT = r"""\documentclass{article}\begin{document}
Tables \ref{tab:size} and \ref{tab:most}. \input{size}\input{most}\input{names}
\end{document}"""


def test_the_tables_compile_with_their_labels(smoke, tmp_path):
    results = smoke[0].directory / "results/smoke"
    size = (results / "size/table1.tex").read_text()
    assert "Table 1" not in size
    widest = re.sub(r"(\d\.\d\d)(?=\}? &)(?<!\$\d\.\d\d)", r"\1$\\pm$0.00", size)  # as with seeds
    (tmp_path / "size.tex").write_text(widest)
    (results / "most/table.tex").copy(tmp_path / "most.tex")
    names = [["a"], ["[x] größe & 5% $_#{}~^\\ <|>"]]
    (tmp_path / "names.tex").write_text(render_latex("“Big”", names, "tab:names"))
    (tmp_path / "paper.tex").write_text(DOCUMENT)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    for _ in range(2):  # the second pass resolves the references
        log = subprocess.check_output(command, cwd=tmp_path, text=True, errors="replace")
    assert "undefined" not in log
    assert "Overfull" not in log
