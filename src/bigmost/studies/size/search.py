"""Choose among the candidates of a hyperparameter search, on validation accuracy alone."""

from typing import Any

import pandas as pd
import yaml

from bigmost.analysis.intervals import add_validation_interval
from bigmost.analysis.results import Outputs, Results

OPTIONS = ["training.learning_rate", "network.dropout", "network.classifier_batch_norm"]


def compute_tables(results: Results) -> Outputs:
    table = rank_candidates(results.records)
    return {"search.csv": table, "search_winner.yaml": yaml.safe_dump(get_best_settings(table))}


def rank_candidates(records: pd.DataFrame) -> pd.DataFrame:
    """The winner has the best mean over the settings that were searched."""
    recipes = pd.json_normalize(records["recipe"].tolist())
    table = records[["model", "setting", "best_epoch", "validation_accuracy"]].join(
        recipes[OPTIONS]
    )
    table["epochs_run"] = records["history"].map(len)
    table["last_train_accuracy"] = [history[-1]["train_accuracy"] for history in records["history"]]
    table["winner"] = (
        table["model"] == table.groupby("model")["validation_accuracy"].mean().idxmax()
    )
    # Records from before 0.7.0 lack the count.
    item_counts = records.reindex(columns=["validation_items"])["validation_items"]
    table = add_validation_interval(table, item_counts)
    return table.sort_values(["winner", "validation_accuracy"], ascending=False)


def get_best_settings(table: pd.DataFrame) -> dict[str, Any]:
    """Return the winner as the content of a config file."""
    return table.loc[table["winner"], OPTIONS].add_prefix("size.").to_dict("records")[0]
