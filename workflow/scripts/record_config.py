import yaml

from bigmost.base.files import write_json, write_text
from bigmost.runtime.job import run_job

with run_job(snakemake):
    text = yaml.safe_dump(snakemake.params.config, sort_keys=False, allow_unicode=True)
    write_text(text, snakemake.output.config)
    write_json(snakemake.params.used_paths, snakemake.output.used_paths)
