from bigmost.base.tabular import read_parquet, write_parquet
from bigmost.runtime.job import call_function, run_job
from bigmost.scenes.records import read_scenes

with run_job(snakemake):
    files = snakemake.input
    source = read_scenes(files.scenes) if files.get("scenes") else read_parquet(files.examples)
    study = snakemake.wildcards.pool.partition("-")[0]
    write_parquet(call_function(snakemake.params, source), snakemake.output.examples, study=study)
