from bigmost.base.tabular import write_parquet
from bigmost.runtime.job import call_function, run_job
from bigmost.scenes.records import write_scenes

with run_job(snakemake):
    scenes, examples = call_function(snakemake.params)
    if scenes is not None:
        write_scenes(scenes, snakemake.output.scenes)
    if examples is not None:
        study = snakemake.wildcards.pool.partition("-")[0]
        write_parquet(examples, snakemake.output.examples, study=study)
