from bigmost.runtime.job import run_job
from bigmost.specs.store import publish_files

with run_job(snakemake):
    output = snakemake.output
    publish_files(
        snakemake.params.stored_files, [output.weights, output.record, *output.predictions]
    )
