from bigmost.analysis.style import save_figure
from bigmost.base.tabular import read_parquet, write_csv
from bigmost.runtime.job import call_function, run_job
from bigmost.scenes.records import read_scenes

with run_job(snakemake):
    scenes, examples = read_scenes(snakemake.input.scenes), read_parquet(snakemake.input.examples)
    table, figure = call_function(snakemake.params, scenes, examples)
    write_csv(table, snakemake.output.table)
    save_figure(figure, snakemake.output.table, **snakemake.params.style)
