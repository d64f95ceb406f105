"""The tables and the figure that set systems beside the trained models, in any study."""

import pandas as pd

from bigmost.analysis.comparisons import score_on_same_items
from bigmost.analysis.diagnosis import render_diagnoses, score_controls
from bigmost.analysis.results import Outputs
from bigmost.analysis.tables import format_rows, render_markdown

SUMMARY_COLUMNS = ["model", "accuracy", "low", "high", "items", "coverage", "abstentions"]


def compute_system_tables(
    answers: pd.DataFrame, scores: pd.DataFrame, respondents: pd.DataFrame
) -> Outputs:
    """Take the systems' `answers`, and the `scores` of all models, systems and rules."""
    controls = score_controls(answers)
    groups = respondents.drop_duplicates("model")[SUMMARY_COLUMNS]
    summary = render_markdown(
        "Each system's accuracy, over all its test items.", format_rows(groups)
    )
    return {
        "systems.csv": score_on_same_items(scores, answers["model"].unique().tolist()),
        "respondents.csv": respondents,
        "positive_controls.csv": controls,
        "systems.md": f"{summary}\n{render_diagnoses(controls)}",
    }
