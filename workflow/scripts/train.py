from pathlib import Path

import bigmost.runtime.pause_gc  # noqa: F401
from bigmost.base.files import write_json
from bigmost.base.tabular import read_parquet
from bigmost.config.recipe import Recipe
from bigmost.runtime.hardware import choose_hardware
from bigmost.runtime.job import run_job
from bigmost.specs import paths, store
from bigmost.training.checkpoints import Checkpoint
from bigmost.training.run import train_model
from bigmost.training.weights import save_learner
from bigmost.vision.store import ShardedArray

with run_job(snakemake):
    files, params = snakemake.input, snakemake.params
    store.exit_if_complete(entry := Path(snakemake.output.checksums).parent)
    hardware = choose_hardware(snakemake.resources.device, params.precision)
    # Not an output, since it exists only while the run is unfinished.
    checkpoint = Checkpoint(entry / paths.CHECKPOINT, f"{entry} {hardware.dtype}")
    learner, record = train_model(
        Recipe(**params.recipe),
        (ShardedArray(files.features), read_parquet(files.examples)),
        (ShardedArray(files.validation_features), read_parquet(files.validation_examples)),
        params.colours,
        int(snakemake.wildcards.seed),
        hardware,
        checkpoint,
    )
    save_learner(learner, snakemake.output.weights)
    write_json(params.record | record, snakemake.output.record)
    store.write_checksums(entry, [paths.WEIGHTS, paths.RECORD])
    checkpoint.path.unlink(missing_ok=True)
