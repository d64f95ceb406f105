"""The numbers behind the paper's sections 3 and 4."""

from itertools import combinations

import numpy as np
import pandas as pd

from bigmost.analysis.claims import evaluate_claims, render_claims
from bigmost.analysis.comparisons import append_rules, compute_comparisons
from bigmost.analysis.intervals import (
    INTERVAL_COLUMNS,
    aggregate_over_seeds,
    compute_differences,
    move_intervals_last,
)
from bigmost.analysis.predictions import CELL_COLUMNS, RUN_COLUMNS
from bigmost.analysis.respondents import describe_respondents
from bigmost.analysis.results import Outputs, Results
from bigmost.analysis.systems import compute_system_tables
from bigmost.studies.size import controls
from bigmost.studies.size.claims import Measurements, list_claims
from bigmost.studies.size.rules import add_rule_results
from bigmost.studies.size.table1 import read_published
from bigmost.studies.size.world import RULES


def compute_tables(
    results: Results,
    reference: str | None,
    test_sets: list[str],
    table1_settings: list[str],
    partial_settings: list[str],
    k_mean: float,
    title: str,
    note: str,
) -> Outputs:
    everything, answers = results.predictions, results.answers
    systems = [] if answers is None else answers["model"].unique().tolist()
    predictions = everything[~everything["model"].isin(systems)]
    scenes = dict(zip(test_sets, results.scenes, strict=True))
    tests = everything[everything["test_set"].isin(test_sets)]
    rule_results = add_rule_results(tests, scenes, k_mean)
    with_rules = append_rules(_restore_unrecorded(tests, rule_results), RULES)
    run_columns = [*RUN_COLUMNS, "test_set"]
    scores = aggregate_over_seeds(predictions, run_columns).rename(columns={"mean": "accuracy"})
    models = aggregate_over_seeds(tests, CELL_COLUMNS)
    swaps = compare_with_swaps(everything[everything["model"].isin([reference, *systems])])
    measured = Measurements(reference, tests, rule_results[rule_results["answered"]], swaps)
    claims = evaluate_claims(list_claims(measured, systems))
    tables = {
        "scores": scores[[*run_columns, "accuracy", "items", "low", "high", "interval_over"]],
        "models": models,
        "claims": claims,
        "comparisons": compute_comparisons(with_rules, RULES),
        "controls": controls.compute_controls(tests, rule_results),
        "intervals": models[[*CELL_COLUMNS, "mean", *INTERVAL_COLUMNS]],
        "differences": compute_differences(tests[tests["model"] == reference]),
        "strategy": controls.fit_strategies(rule_results[~rule_results["model"].isin(systems)]),
        "distance": controls.score_by_distance(
            rule_results[rule_results["model"].isin([reference, *systems])]
        ),
    }
    outputs: Outputs = {"verdict.md": render_claims(claims, f"Claims about {title.lower()}", note)}
    if answers is not None:
        own = everything[everything["model"].isin(systems)]
        scenes |= {f"{name}-swapped": each for name, each in scenes.items()}
        described = _restore_unrecorded(own, add_rule_results(own, scenes, k_mean))
        respondents = describe_respondents(described, controls.measure_respondent)
        outputs |= compute_system_tables(answers, with_rules, respondents)
        tables["mutual_exclusivity"] = aggregate_over_seeds(swaps, CELL_COLUMNS, "changed")
    predictions = predictions[predictions["model"] == reference]
    if table1_settings:
        main = predictions[predictions["setting"].isin(table1_settings)]
        tables["no_adjective"] = score_without_adjective(main)
        tables["figure5"] = compute_mutual_exclusivity(main)
    if partial_settings:
        is_partial = predictions["setting"].isin(partial_settings)
        tables["compositional"] = score_by_pair(predictions[is_partial])
    if results.states is not None:
        tables["figure3"] = compute_principal_components(results.states)
        tables["figure4"] = compute_similarities(results.states)
    return outputs | {f"{name}.csv": table for name, table in tables.items()}


def _restore_unrecorded(predictions: pd.DataFrame, rule_results: pd.DataFrame) -> pd.DataFrame:
    """Add back the test sets that have no scene records, with any depths that came with them."""
    others = predictions[~predictions["test_set"].isin(rule_results["test_set"])]
    depths = others.get("released_depth", np.nan)
    return pd.concat([rule_results, others.assign(depth=depths)]) if len(others) else rule_results


def score_system(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the tables of another system's answers to the exported items."""
    tests = predictions[~predictions["test_set"].str.endswith("-swapped")]
    tests = tests if tests["answered"].any() else predictions
    pairs = tests.assign(pair=tests["adjective"] + " " + tests["noun"])
    return {
        "table": aggregate_over_seeds(tests, CELL_COLUMNS),
        "pairs": aggregate_over_seeds(pairs, ["test_set", "pair"]).sort_values(
            ["test_set", "pair"]
        ),
        "mutual_exclusivity": compute_mutual_exclusivity(predictions),
        "strategy": controls.fit_strategies(
            tests[tests["answered"]].assign(seed=tests["respondent"])
        ).rename(columns={"seed": "respondent"}),
        "controls": controls.compute_controls(tests, tests[tests["answered"]]),
        "respondents": describe_respondents(predictions, controls.measure_respondent),
    }


def compute_principal_components(states: pd.DataFrame) -> pd.DataFrame:
    """Project each setting's sentence states, weighted by their items, on two components."""
    parts = []
    for _, sentences in states.groupby("setting", sort=False):
        centred = np.stack(sentences["state"]) - _compute_centroid(sentences)
        weighted = centred * np.sqrt(sentences["items"].to_numpy())[:, None]
        _, spread, directions = np.linalg.svd(weighted, full_matrices=False)
        pc1, pc2 = directions[:2] @ centred.T
        fraction = spread**2 / (spread**2).sum()
        parts.append(
            sentences.drop(columns="state").assign(
                pc1=pc1, pc2=pc2, pc1_share=fraction[0], pc2_share=fraction[1]
            )
        )
    return pd.concat(parts)


def compute_similarities(states: pd.DataFrame) -> pd.DataFrame:
    """Return the mean cosine between the centroids of the adjectives, and of the shapes."""
    rows = []
    for (setting, seed), sentences in states.groupby(["setting", "seed"], sort=False):
        for grouping, column in (("size", "adjective"), ("shape", "noun")):
            centroids = [_compute_centroid(group) for _, group in sentences.groupby(column)]
            units = [centroid / np.linalg.norm(centroid) for centroid in centroids]
            rows.append(
                (
                    setting,
                    seed,
                    grouping,
                    pd.Series(a @ b for a, b in combinations(units, 2)).mean(),
                )
            )
    return pd.DataFrame(rows, columns=["setting", "seed", "grouping", "cosine"])


def _compute_centroid(sentences: pd.DataFrame) -> np.ndarray:
    return np.average(np.stack(sentences["state"]), axis=0, weights=sentences["items"])


def compute_mutual_exclusivity(predictions: pd.DataFrame) -> pd.DataFrame:
    return aggregate_over_seeds(compare_with_swaps(predictions), ["setting", "test_set"], "changed")


def compare_with_swaps(predictions: pd.DataFrame) -> pd.DataFrame:
    """Add whether each prediction has `changed` when the adjective is swapped."""
    pairs = predictions.merge(
        _select_probe(predictions, "swapped"),
        on=[*RUN_COLUMNS, "test_set", "item"],
        suffixes=("", "_swapped"),
    )
    return pairs.assign(
        changed=pairs["says_yes"] != pairs["says_yes_swapped"],
        answered=pairs["answered"] & pairs["answered_swapped"],
    )


def score_without_adjective(predictions: pd.DataFrame) -> pd.DataFrame:
    probes = predictions[predictions["test_set"].str.endswith("-no-adjective")].assign(group="all")
    return _join_published(probes).drop(columns="group")


def score_by_pair(predictions: pd.DataFrame) -> pd.DataFrame:
    """Return accuracy overall and by adjective–noun pair; without the adjective, by shape."""
    predictions = predictions[
        predictions["test_set"].str.fullmatch("(un)?seen(-no-adjective)?")
    ].sort_values("noun", kind="stable")
    has_adjective = ~predictions["test_set"].str.endswith("-no-adjective")
    group = (predictions["adjective"] + " " + predictions["noun"]).where(
        has_adjective, predictions["noun"]
    )
    return _join_published(
        pd.concat([predictions.assign(group="all"), predictions.assign(group=group)])
    )


def _select_probe(predictions: pd.DataFrame, probe: str) -> pd.DataFrame:
    rows = predictions[predictions["test_set"].str.endswith(f"-{probe}")]
    return rows.assign(test_set=rows["test_set"].str.removesuffix(f"-{probe}"))


def _join_published(predictions: pd.DataFrame) -> pd.DataFrame:
    table = aggregate_over_seeds(predictions, ["setting", "test_set", "group"])
    return move_intervals_last(table.merge(read_published("text", predictions), how="left"))
