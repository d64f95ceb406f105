from pathlib import Path

from bigmost.analysis.results import Results
from bigmost.base.files import write_text
from bigmost.base.tabular import write_csv
from bigmost.runtime.job import call_function, run_job

with run_job(snakemake):
    contents = call_function(snakemake.params, Results(snakemake.input))
    for path in map(Path, snakemake.output):
        if path.suffix == ".csv":
            write_csv(contents[path.name].assign(preset=snakemake.params.preset), path)
        elif path.suffix:  # the key file has none
            write_text(contents[path.name], path)
