from pathlib import Path

import bigmost.runtime.pause_gc  # noqa: F401
from bigmost.base.tabular import read_parquet, write_csv
from bigmost.runtime.hardware import choose_hardware
from bigmost.runtime.job import run_job
from bigmost.specs import store
from bigmost.systems.trained import predict_answers
from bigmost.training.weights import load_learner
from bigmost.vision.store import ShardedArray

with run_job(snakemake):
    store.exit_if_complete(entry := Path(snakemake.output.checksums).parent)
    store.verify_checksums(Path(snakemake.input.weights).parent)
    hardware = choose_hardware(snakemake.resources.device, snakemake.params.precision)
    learner = load_learner(snakemake.input.weights)
    run = {name: snakemake.wildcards[name] for name in ("model", "setting", "seed")}
    for name, (features, examples, skip_unknown_words) in snakemake.params.test_sets.items():
        test = ShardedArray(features), read_parquet(examples)
        predictions = predict_answers(learner, *test, hardware, skip_unknown_words)
        test_set = predictions.get("test_set", name)  # the stimuli are many sets in one file
        write_csv(predictions.assign(test_set=test_set, **run), entry / f"{name}.csv")
    store.write_checksums(entry, [f"{name}.csv" for name in snakemake.params.test_sets])
