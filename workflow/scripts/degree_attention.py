from bigmost.base.tabular import read_parquet, write_csv
from bigmost.runtime.job import run_job
from bigmost.systems.probes import compute_degree_attention
from bigmost.training.weights import load_learner
from bigmost.vision.store import ShardedArray

with run_job(snakemake):
    files = snakemake.input
    examples = read_parquet(files.examples).drop_duplicates("shape")
    table = compute_degree_attention(
        load_learner(files.weights), ShardedArray(files.objects), examples
    )
    write_csv(table, snakemake.output.table)
