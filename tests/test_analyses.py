"""Analyses, on predictions whose strategy is known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from bigmost.analysis import intervals, tables
from bigmost.base.tabular import write_csv
from bigmost.experiment.report.browser import sample_browser_items
from bigmost.studies.most import weber
from bigmost.studies.size import analyses, controls, figures, rules, search, sentences, table1
from bigmost.vision.store import write_array
from tests.fixtures import generate_size_split
from tests.respondents import simulate_respondent


@pytest.fixture(scope="module")
def split(config):
    return generate_size_split(config.size.scenes, 800)


def create_predictions(examples, judges_big, **labels):
    says_yes = judges_big == sentences.has_positive_adjective(examples)
    labels = {"model": "film", "setting": "H", "seed": 0, "test_set": "seen"} | labels
    return examples.assign(
        says_yes=says_yes,
        correct=says_yes == examples["answer"],
        answered=True,
        abstained=False,
        **labels,
    )


@pytest.mark.parametrize(("k", "shortcut"), [(0.001, (1, 1)), (0.29, (0, 0.35)), (0.6, (0, 0.02))])
def test_strategy_recovers_the_k_that_a_model_uses(split, k, shortcut):
    scenes, examples = split
    predictions = create_predictions(
        examples, rules.describe_targets(scenes, examples)["depth"] < k
    )
    (actual,) = controls.fit_strategies(
        rules.add_rule_results(predictions, {"seen": scenes}, 0.29)
    ).itertuples()
    assert actual.fitted_k == pytest.approx(k, abs=0.09 if k < 0.1 else 0.02)
    assert actual.agreement > 0.99
    assert shortcut[0] <= actual.sides_with_shortcut <= shortcut[1]


def test_the_shortcut_fails_just_above_the_threshold(split):
    scenes, examples = split
    predictions = create_predictions(
        examples, rules.describe_targets(scenes, examples)["depth"] == 0
    )
    table = controls.score_by_distance(
        rules.add_rule_results(predictions, {"seen": scenes}, 0.29)
    ).query("answerer == 'H'")
    assert (table.query("distance < 0")["accuracy"] == 1).all()
    assert table.query("0 < distance < 0.1")["accuracy"].item() < 0.1
    assert table["items"].sum() == 800


@pytest.mark.parametrize(("reads_adjective", "changed"), [(True, 1), (False, 0)])
def test_mutual_exclusivity_counts_changed_answers(split, reads_adjective, changed):
    examples = split[1]
    big = rules.is_labelled_big(examples)
    swapped = create_predictions(
        sentences.swap_adjectives(examples), big == reads_adjective, test_set="seen-swapped"
    )
    table = analyses.compute_mutual_exclusivity(
        pd.concat([create_predictions(examples, big), swapped])
    )
    assert table["mean"].tolist() == [changed]


def test_the_first_principal_component_separates_adjectives():
    rows = [
        {"adjective": adjective, "noun": noun, "state": np.array([3.0 * a, n, 4]), "items": 5}
        for adjective, a in (("big", 1), ("small", -1))
        for noun, n in (("circle", 0.1), ("square", -0.1))
    ]
    states = pd.DataFrame(rows).assign(setting="H", seed=0)
    assert analyses.compute_principal_components(states)["pc1"].abs().tolist() == pytest.approx(
        [3] * 4
    )
    cosines = analyses.compute_similarities(states).set_index("grouping")["cosine"]
    assert cosines.to_dict() == pytest.approx({"size": 7 / 25, "shape": 15.99 / 16.01})


def test_a_paired_interval_is_narrower_than_unpaired_ones(split):
    examples = split[1]
    big = rules.is_labelled_big(examples)
    both = [
        create_predictions(examples, big ^ (examples["item"] < wrong), setting=name)
        for name, wrong in (("A", 216), ("H", 200))
    ]
    (actual,) = intervals.compute_differences(pd.concat(both)).itertuples()
    assert (actual.setting, actual.minus, actual.difference) == ("H", "A", pytest.approx(0.02))
    assert 0.008 < actual.low < actual.high < 0.032


def test_table1_is_mean_and_sd_over_seeds_beside_the_published(split):
    examples = split[1]
    big = rules.is_labelled_big(examples)
    runs = [
        create_predictions(examples, big ^ (examples["item"] < wrong), setting=setting, seed=seed)
        for setting, errors in (("A", (80, 160, 240)), ("my_own", (80, 80, 80)), ("16K", (0, 0, 0)))
        for seed, wrong in enumerate(errors)
    ]
    table = table1.compute_table(
        pd.concat(runs).assign(adjective="big"), {"A": 0, "my_own": 0.4, "16K": 50}
    )
    assert list(table)[:7] == [
        "setting",
        "test_set",
        "mean",
        "sd",
        "n_seeds",
        "published_mean",
        "published_sd",
    ]
    rows = table1.format_table_rows(table)
    assert rows[1:] == [
        ["A", "0%", "0.80 ± 0.10", "0.85 ± 0.01"],
        ["my_own", "0.4%", "0.90 ± 0.00", ""],
        ["16K", "50%", "1.00 ± 0.00", "0.91 ± 0.02"],
    ]
    latex = tables.render_latex("", rows, "tab:size")
    assert r"my\_own & 0.4\% & \textbf{0.90$\pm$0.00} &  \\" in latex
    assert r"\multicolumn{2}{c}{seen}" in latex
    assert r"\label{tab:size}" in latex
    assert r"| my\_own | 0.4%       | **0.90 ± 0.00** |" in tables.render_markdown("", rows)


def test_the_search_winner_has_the_best_validation_accuracy():
    def create_record(rate, accuracy):
        recipe = {
            "training": {"learning_rate": rate},
            "network": {"dropout": 0.5, "classifier_batch_norm": "on"},
        }
        return {
            "model": str(rate),
            "setting": "H",
            "best_epoch": 1,
            "validation_accuracy": accuracy,
            "recipe": recipe,
            "history": [{"train_accuracy": 0.9}],
        }

    table = search.rank_candidates(
        pd.DataFrame([create_record(0.1, 0.6), create_record(0.2, 0.8), create_record(0.3, 0.7)])
    )
    assert search.get_best_settings(table)["size.training.learning_rate"] == 0.2


def test_the_75_percent_point_is_interpolated_and_never_extrapolated():
    curves = np.array([[1, 0.8, 0.7], [1, 0.9, 0.8], [0.7, 0.6, 0.5]])
    assert weber.find_crossing(
        np.array([(1, 2), (2, 3), (4, 5)]), curves
    ).tolist() == pytest.approx([1.375, -np.inf, np.inf])


@pytest.mark.parametrize(
    ("respondent", "lapse"), [("estimates", 0), ("estimates, with lapses", 0.2)]
)
def test_w_and_the_lapse_rate_are_recovered(respondent, lapse):
    actual = weber.compute_measures(simulate_respondent(respondent))
    assert actual["w_low"] < 0.15 < actual["w_high"] < 0.17
    assert actual["lapse_rate"] == pytest.approx(lapse, abs=0.02)
    assert actual["crossing_low"] < actual["crossing"] < actual["crossing_high"]


@pytest.mark.parametrize(
    ("respondent", "crossing_note", "w_note"),
    [
        ("guesses", "not clearly above chance", "not clearly above chance"),
        ("is perfect", "above 75 % at every ratio", "accuracy does not clearly fall"),
        ("is flat", "above 75 % at every ratio", "accuracy does not clearly fall"),
    ],
)
def test_a_meaningless_weber_measure_is_replaced_by_its_reason(respondent, crossing_note, w_note):
    actual = weber.compute_measures(simulate_respondent(respondent))
    assert not {"w", "crossing"} & actual.keys()
    assert actual["crossing_note"] == crossing_note
    assert actual["w_note"].startswith(w_note)


@pytest.mark.parametrize("fraction_big", [0, 0.3, 0.5])
def test_no_k_is_fitted_to_answers_that_ignore_size(split, fraction_big):
    scenes, examples = split
    rng = np.random.default_rng(0)
    predictions = pd.concat(
        create_predictions(examples, rng.random(800) < fraction_big, seed=seed)
        for seed in range(20)
    )
    table = controls.fit_strategies(rules.add_rule_results(predictions, {"seen": scenes}, 0.29))
    assert table["fitted_k"].isna().all()
    assert table["fitted_k_note"].str.startswith("no threshold predicts").all()


def test_an_empty_predictions_file_gives_no_browser_items(split, tmp_path):
    write_csv(
        split[1].assign(probability=0.5, seed=0, test_set="x", setting="H")[:0], tmp_path / "x.csv"
    )
    write_array([(0, np.zeros((1, 2, 2, 3), np.uint8))], 1, tmp_path / "x.npy")
    files = tmp_path / "x.npy", [tmp_path / "x.csv"]
    assert sample_browser_items({"size: x": files}, pd.DataFrame()) == {}


def test_test_sets_without_scene_records_have_no_rule_rows(split):
    examples = split[1].assign(k=np.nan)
    predictions = create_predictions(examples, rules.is_labelled_big(examples))
    results = SimpleNamespace(
        predictions=predictions, scenes=[split[0][:0]], states=None, answers=None
    )
    actual = analyses.compute_tables(results, "film", ["seen"], [], [], 0.29, "", "")
    assert [
        len(actual[f"{name}.csv"]) for name in ("models", "controls", "strategy", "distance")
    ] == [1, 0, 0, 0]
    assert not figures.plot_distance(actual["distance.csv"], "film").axes[0].lines
