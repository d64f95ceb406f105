"""The tables of the "most" study."""

from typing import Any

import numpy as np
import pandas as pd

from bigmost.analysis.claims import evaluate_claims, render_claims
from bigmost.analysis.comparisons import append_rules, compute_comparisons
from bigmost.analysis.intervals import (
    ESTIMATE_COLUMNS,
    INTERVAL_COLUMNS,
    add_validation_interval,
    aggregate_over_seeds,
    aggregate_rules,
    move_intervals_last,
)
from bigmost.analysis.respondents import describe_respondents
from bigmost.analysis.results import Outputs, Results
from bigmost.analysis.systems import compute_system_tables
from bigmost.analysis.tables import format_mean_and_sd, get_display_name, render_table
from bigmost.studies.most import poster, weber
from bigmost.studies.most.claims import describe_quantifiers, list_claims
from bigmost.studies.most.cues import CUE_COLUMNS, add_cue_results
from bigmost.studies.most.quantifiers import ALWAYS_TRUE, UNPARSED

MODEL_COLUMNS = ["model", "training_set"]
TEST_COLUMNS = ["layout", "control", "ratio"]
CUES = list(CUE_COLUMNS)
POSTER_PLOT = "poster"


def split_predictions(predictions: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the predictions on the test stimuli, and on all other captions."""
    predictions = predictions.rename(columns={"setting": "training_set"})
    predictions = predictions.drop(columns="sentence")
    is_stimulus = predictions["layout"].notna()
    return predictions[is_stimulus], predictions[~is_stimulus]


def compute_tables(
    results: Results,
    reference: str | None,
    judged_models: dict[str, bool],
    ratios: list[str],
    note: str,
) -> Outputs:
    stimuli, captions = split_predictions(results.predictions)
    with_image = stimuli[stimuli["model"] != "text-only"]
    systems = [] if results.answers is None else results.answers["model"].unique().tolist()
    scores = add_cue_results(stimuli.rename(columns={"training_set": "setting"}))
    pooled = append_rules(
        scores.assign(test_set=scores["control"] + " control", item=scores["scene"]), CUES
    )
    tables = {
        "table": compute_main_table(stimuli[stimuli["model"] == reference], ratios),
        "models": score_models(stimuli),
        "captions": score_by_caption_kind(captions),
        "controls": compute_controls(stimuli, captions),
        "cues": score_by_control(with_image, ratios),
        "weber": compute_weber_measures(with_image),
        "claims": evaluate_claims(
            list_claims(stimuli[stimuli["answered"]], judged_models, ratios, systems)
        ),
        "comparisons": compute_comparisons(pd.concat([pooled, append_rules(scores, CUES)]), CUES),
        "quantifiers": score_by_quantifier(captions),
        "ratios": score_by_ratio(with_image),
    }
    if len(results.records):
        tables["training"] = collect_training_curves(results.records, captions)
    caption, rows = format_main_table(
        tables["table"], reference, describe_quantifiers(stimuli), note
    )
    texts: Outputs = {**render_table("table", caption, rows, "tab:most")}
    if results.answers is not None:
        own = stimuli[stimuli["model"].isin(systems)]
        texts |= compute_system_tables(
            results.answers, pooled, describe_respondents(own, measure_respondent)
        )
    texts["verdict.md"] = render_claims(tables["claims"], "Pairing or estimating?", note)
    return {**texts, **{f"{name}.csv": table for name, table in tables.items()}}


def score_models(stimuli: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([stimuli.assign(contrast="both"), stimuli])
    return aggregate_over_seeds(both, [*MODEL_COLUMNS, "contrast", *TEST_COLUMNS])


def score_system(predictions: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return the tables of another system's answers to the stimuli."""
    stimuli, _ = split_predictions(predictions)
    return {
        "table": compute_main_table(stimuli, stimuli["ratio"].unique().tolist()).drop(
            columns="published"
        ),
        "contrasts": aggregate_over_seeds(stimuli, ["contrast"]),
        "weber": compute_weber_measures(stimuli),
        "respondents": describe_respondents(stimuli, measure_respondent),
    }


def measure_respondent(answered: pd.DataFrame) -> dict[str, Any]:
    """Pool the layouts, since one person answers few items of each."""
    stimuli = poster.select_poster_controls(answered)
    measures = weber.compute_measures(stimuli) if (stimuli["ratio"] != "all").any() else {}
    return {name: measures.get(name) for name in ("w", "w_low", "w_high", "lapse_rate", "w_note")}


def compute_main_table(stimuli: pd.DataFrame, ratios: list[str]) -> pd.DataFrame:
    selected = stimuli[stimuli["ratio"].isin(["all", *ratios])]
    table = aggregate_over_seeds(selected, ["training_set", *TEST_COLUMNS]).rename(
        columns={"mean": "accuracy"}
    )
    table = table.merge(poster.read_table(), how="left")
    return table[
        ["training_set", *TEST_COLUMNS, "accuracy", "published", "sd", "n_seeds", *INTERVAL_COLUMNS]
    ]


def format_main_table(
    table: pd.DataFrame, model: str | None, tested: str, note: str
) -> tuple[str, list[list[str]]]:
    rows = [["training set", "layout", "control", "source", *table["ratio"].unique()]]
    for names, scores in table.groupby(["training_set", "layout", "control"], sort=False):
        cells = map(format_mean_and_sd, scores["accuracy"], scores["sd"], strict=True)
        rows.append([*names, "bigmost", *cells])
        if scores["published"].notna().any():
            rows.append(
                [
                    "",
                    "",
                    "",
                    "published",
                    *(format_mean_and_sd(p, np.nan) for p in scores["published"]),
                ]
            )
    caption = (
        f"{get_display_name(model)}'s accuracy on sentences with {tested}, "
        f"by the groups' ratio. table.csv has the item counts and 95 % intervals.\n{note}"
        + " Published: Kuhnle and Copestake."
        * bool(table["published"].count())
    )
    return caption, rows


def score_by_caption_kind(captions: pd.DataFrame) -> pd.DataFrame:
    """Score validation sets and ShapeWorld's files, with the always true captions apart too."""
    kind = np.where(captions["quantifier"].isin(ALWAYS_TRUE), "always true", "not always true")
    both = pd.concat([captions.assign(captions="all"), captions.assign(captions=kind)])
    return aggregate_over_seeds(both, [*MODEL_COLUMNS, "test_set", "captions"])


def compute_controls(stimuli: pd.DataFrame, captions: pd.DataFrame) -> pd.DataFrame:
    text_only = score_by_caption_kind(captions[captions["model"] == "text-only"])
    text_only_tests = aggregate_over_seeds(
        stimuli[stimuli["model"] == "text-only"], [*MODEL_COLUMNS, "test_set"]
    )
    trained = pd.concat([text_only.query("captions != 'all'"), text_only_tests])
    cues = aggregate_rules(add_cue_results(stimuli), CUES)
    table = pd.concat([trained.rename(columns={"model": "rule"}), cues])
    table = table.rename(columns={"mean": "accuracy"})
    return table[["rule", "test_set", "accuracy", "training_set", "captions", *INTERVAL_COLUMNS]]


def score_by_control(stimuli: pd.DataFrame, ratios: list[str]) -> pd.DataFrame:
    """Return the accuracy of each model and cue rule under each control, over all layouts."""
    selected = stimuli[stimuli["ratio"].isin(["all", *ratios])]
    items = add_cue_results(selected.drop_duplicates(["test_set", "item"]))
    items = items.assign(seed=0, answered=True, abstained=False)
    cues = [items.assign(model=cue, training_set="", correct=items[cue]) for cue in CUE_COLUMNS]
    return aggregate_over_seeds(pd.concat([selected, *cues]), [*MODEL_COLUMNS, "control", "ratio"])


def collect_training_curves(records: pd.DataFrame, captions: pd.DataFrame) -> pd.DataFrame:
    measured = pd.concat(
        pd.DataFrame(run.history).assign(model=run.model, training_set=run.setting, seed=run.seed)
        for run in records.itertuples()
    )
    validation = captions[captions["test_set"] == "validation"]
    item_counts = validation.groupby("training_set")["item"].nunique()
    measured = add_validation_interval(measured, measured["training_set"].map(item_counts))
    plotted = poster.read_plot("training").assign(model=POSTER_PLOT)
    plotted = plotted[plotted["training_set"].isin(measured["training_set"])]
    metrics = ["loss", "train_accuracy", "validation_accuracy", "read_off_poster"]
    columns = [*MODEL_COLUMNS, "seed", "step", *metrics, *ESTIMATE_COLUMNS]
    return pd.concat([measured, plotted])[columns]


def score_by_quantifier(captions: pd.DataFrame) -> pd.DataFrame:
    validation = captions[
        (captions["test_set"] == "validation") & (captions["quantifier"] != UNPARSED)
    ]
    return aggregate_over_seeds(validation, [*MODEL_COLUMNS, "quantifier"])


def score_by_ratio(stimuli: pd.DataFrame) -> pd.DataFrame:
    """Return accuracy at each ratio, over the poster's controls and both contrasts."""
    stimuli = poster.select_poster_controls(stimuli[stimuli["ratio"] != "all"])
    table = aggregate_over_seeds(stimuli, [*MODEL_COLUMNS, "layout", "ratio", "fewer", "more"])
    published = poster.read_table().groupby(["training_set", "layout", "ratio"])["published"].mean()
    table = table.merge(published.reset_index(), how="left")
    return move_intervals_last(table.merge(poster.read_plot("ratios"), how="left"))


def compute_weber_measures(stimuli: pd.DataFrame) -> pd.DataFrame:
    columns = [*MODEL_COLUMNS, "layout"]
    stimuli = poster.select_poster_controls(
        stimuli[(stimuli["ratio"] != "all") & stimuli["answered"]]
    )
    rows = [
        dict(zip(columns, names, strict=True)) | weber.compute_measures(items)
        for names, items in stimuli.groupby(columns, sort=False)
    ]
    table = pd.DataFrame(rows, columns=[*columns, *weber.MEASURE_COLUMNS])
    return table.merge(poster.compute_weber_measures(), how="left")
