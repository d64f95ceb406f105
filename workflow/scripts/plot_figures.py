from pathlib import Path

from bigmost.analysis.style import save_figure
from bigmost.base.tabular import read_csv
from bigmost.runtime.job import call_function, run_job

with run_job(snakemake):
    paths = {Path(path).stem: path for path in snakemake.input.tables}
    tables = {name: read_csv(path) for name, path in paths.items()}
    for name, figure in call_function(snakemake.params, tables).items():
        save_figure(figure, paths[name], **snakemake.params.style)
