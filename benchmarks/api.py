"""The Python API and files of answers, on small inputs and on ten times as much."""

from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import bigmost
from benchmarks.timing import Row, measure_seconds
from bigmost.base.seeding import create_rng

REPLIES = ["Yes.", "**No**", "yes, it is", "Answer: false", "I cannot tell"]


def time_api(directory: Path) -> Iterator[Row]:
    def time_call(stage: str, function: partial, items: int | None = None) -> Row:
        return Row(stage, "cpu", measure_seconds(function, repeats=2), items=items)

    with chdir(directory):
        experiment = bigmost.load_experiment({"preset": "smoke"})
        run, items = experiment.load_run("film", "H"), experiment.load_items()
        yield time_call("api-load-table", partial(experiment.load_table, "stimuli"))
        for study in ("size", "most"):
            yield time_call(f"api-scene-{study}", partial(bigmost.generate_scene, study, 12345))
        for size, count in (("small", 20), ("large", 200)):
            rows = items.sample(50 * count, replace=True, random_state=0)
            predict = partial(run.predict_probabilities, rows["file"], rows["sentence"])
            yield time_call(f"api-predict-{size}", predict, len(rows))
            answers = create_answers(items, count)
            answers.to_csv("answers.csv", index=False)
            score = partial(bigmost.score_answers, items, "answers.csv")
            yield time_call(f"answers-{size}", score, len(answers))


def create_answers(items: pd.DataFrame, respondent_count: int) -> pd.DataFrame:
    answers = items[["id"]].merge(
        pd.Series(np.arange(respondent_count), name="respondent"), "cross"
    )
    return answers.assign(response=create_rng(12345).choice(REPLIES, len(answers)))
