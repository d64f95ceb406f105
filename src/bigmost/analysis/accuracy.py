"""Each model's accuracy, for a study with one setting and one test set."""

from functools import partial

import pandas as pd

from bigmost.analysis.claims import MIN_EFFECT, Claim, evaluate_claims, select_scores
from bigmost.analysis.estimates import Estimate, estimate_difference
from bigmost.analysis.intervals import aggregate_over_seeds
from bigmost.analysis.results import Outputs, Results
from bigmost.analysis.tables import format_rows, render_markdown


def compute_tables(results: Results, caption: str) -> Outputs:
    predictions = results.predictions
    commonest = predictions["answer"] == (predictions["answer"].mean() > 0.5)
    table = aggregate_over_seeds(predictions, ["model", "test_set"])
    table.insert(table.columns.get_loc("interval_over"), "commonest_answer", commonest.mean())
    claims = [
        Claim(
            name="learning",
            model=model,
            statement="It does better than always giving the commoner answer.",
            quantity="Its gain in accuracy",
            measure=partial(_measure_gain, predictions.assign(commonest=commonest), model),
            bound=MIN_EFFECT,
            is_published=False,
        )
        for model in table["model"]
    ]
    return {
        "models.csv": table,
        "models.md": render_markdown(caption, format_rows(table)),
        "claims.csv": evaluate_claims(claims),
    }


def _measure_gain(predictions: pd.DataFrame, model: str) -> Estimate:
    scores = (select_scores(predictions, value, model=model) for value in ("correct", "commonest"))
    return estimate_difference(*scores)
