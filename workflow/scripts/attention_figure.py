from bigmost.analysis.style import save_figure
from bigmost.base.tabular import read_csv
from bigmost.runtime.job import run_job
from bigmost.studies.size.attention import plot_attention
from bigmost.vision.store import ShardedArray

with run_job(snakemake):
    files = snakemake.input
    figure = plot_attention(read_csv(files.table), ShardedArray([files.images]))
    save_figure(figure, files.table, **snakemake.params.style)
