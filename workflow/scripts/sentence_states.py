import pandas as pd

from bigmost.analysis.predictions import read_records, select_best_runs
from bigmost.base.tabular import read_parquet, write_parquet
from bigmost.runtime.job import run_job
from bigmost.systems.probes import compute_sentence_states
from bigmost.training.weights import load_learner

with run_job(snakemake):
    records = read_records(snakemake.input.records).assign(weights=snakemake.input.weights)
    examples = read_parquet(snakemake.input.examples)
    states = [
        compute_sentence_states(load_learner(run.weights), examples).assign(
            setting=run.setting, seed=run.seed
        )
        for run in select_best_runs(records).itertuples()
    ]
    write_parquet(pd.concat(states), snakemake.output.states)
