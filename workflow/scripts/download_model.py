from bigmost.base.files import write_json
from bigmost.runtime.job import run_job
from bigmost.systems.hub import fetch_model

with run_job(snakemake):
    params = snakemake.params
    directory = fetch_model(params.repository, params.revision, params.trust_remote_code)
    write_json({"commit": directory.name}, snakemake.output.commit)
