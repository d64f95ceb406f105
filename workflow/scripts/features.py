import bigmost.runtime.pause_gc  # noqa: F401
from bigmost.runtime.hardware import choose_hardware
from bigmost.runtime.job import run_job
from bigmost.vision.features import write_shard
from bigmost.vision.store import ShardedArray

with run_job(snakemake):
    params = snakemake.params
    write_shard(
        ShardedArray([snakemake.input.images]),
        params.features,
        params.colours,
        next(iter(snakemake.input.backbone), None),
        choose_hardware(snakemake.resources.device, params.precision),
        int(snakemake.wildcards.shard),
        params.shard_count,
        snakemake.output.features,
    )
