"""Print each FiLM run's accuracy on its own training items, as they are and with the adjective
swapped. That is its expected accuracy on test items which share a scene and target with training.

The argument is an experiment's directory, such as results/paper.
"""

import sys
from pathlib import Path

import pandas as pd

from bigmost.analysis.predictions import add_correctness
from bigmost.base.files import read_json
from bigmost.base.tabular import read_parquet
from bigmost.runtime.hardware import choose_hardware
from bigmost.studies.size.sentences import swap_adjectives
from bigmost.systems.trained import predict_answers
from bigmost.training.weights import load_learner
from bigmost.vision.store import ShardedArray

ITEM_COUNT = 1000


def score_run(directory: Path) -> dict[str, str | float]:
    record = read_json(directory / "run.json")
    *shards, examples_path = (path for path in record["inputs"] if "-train-" in path)
    examples = read_parquet(examples_path).sample(ITEM_COUNT, random_state=0)
    features = ShardedArray(shards)[examples["scene"].to_numpy()]
    examples = examples.assign(scene=range(ITEM_COUNT))
    learner, hardware = load_learner(directory / "weights.safetensors"), choose_hardware()
    accuracies = {
        name: add_correctness(predict_answers(learner, features, items, hardware))["correct"].mean()
        for name, items in {"same_sentence": examples, "swapped": swap_adjectives(examples)}.items()
    }
    return {"setting": record["setting"], "seed": record["seed"]} | accuracies


if __name__ == "__main__":
    directories = sorted(Path(sys.argv[1]).glob("size/runs/film/*/seed*"))
    pd.DataFrame(map(score_run, directories)).to_csv(sys.stdout, index=False)
