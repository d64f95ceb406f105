"""Every claim must be able to hold, to fail, to be undecided, and to be not evaluated."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from bigmost.analysis import accuracy
from bigmost.analysis.claims import evaluate_claims, judge_estimate
from bigmost.analysis.estimates import Estimate
from bigmost.base.tabular import read_csv
from bigmost.studies.most import claims as most
from bigmost.studies.size import claims as size
from bigmost.studies.size import table1
from bigmost.studies.size.world import SHORTCUTS
from tests.respondents import COUNTS, RATIOS, simulate_respondent

HOLDS, FAILS, UNDECIDED, NONE = "holds", "fails", "undecided", "not evaluated"


@pytest.mark.parametrize(
    ("low", "high", "seed_count", "expected"),
    [
        (0.51, 0.9, 3, HOLDS),
        (0.1, 0.49, 3, FAILS),
        (0.49, 0.9, 3, UNDECIDED),
        (0.53, 0.9, 1, UNDECIDED),
        (0.56, 0.9, 1, HOLDS),
    ],
)
def test_a_verdict_needs_the_whole_interval_on_one_side(low, high, seed_count, expected):
    estimate = Estimate((low + high) / 2, low, high, 100, seed_count)
    assert judge_estimate(estimate, 0.5, is_above=True) == expected


def evaluate_size_claims(changes, offsets=(0, 0, 0), model="film"):
    """Judge a model that scores as published, but for `changes`. Each seed has an offset."""
    published = read_csv(table1.PUBLISHED / "table1.csv").set_index(["setting", "test_set"])["mean"]
    others = {("compositional", "unseen"): 0.23, ("H", "matched"): 0.7, ("degree", "unseen"): 0.4}
    swaps = {("A", "swaps"): 0.1, ("H", "swaps"): 0.4}
    items = pd.DataFrame({"item": range(1000), "adjective": "big", "noun": "square"})
    items = items.assign(**dict.fromkeys(SHORTCUTS, items["item"] % 2 == 0))
    rows = pd.concat(
        items.assign(
            model="degree" if setting == "degree" else "film",
            setting="A" if setting == "degree" else setting,
            test_set=test_set,
            seed=seed,
            correct=items["item"]
            < 1000 * (mean + offset * (1 if setting in ("H", "B", "degree") else -1)),
        )
        for (setting, test_set), mean in (dict(published) | others | swaps | changes).items()
        for seed, offset in enumerate(offsets)
    )
    changed = rows.query("test_set == 'swaps'").rename(columns={"correct": "changed"})
    measured = size.Measurements(model, rows, rows, changed.assign(test_set="seen"))
    return evaluate_claims(size.list_claims(measured)).set_index("claim")


def test_the_published_numbers_satisfy_every_size_claim():
    claims = evaluate_size_claims({})
    assert claims["verdict"].tolist() == [HOLDS] * 9
    with_numbers = claims.dropna(subset="published")
    assert with_numbers["estimate"].tolist() == pytest.approx(with_numbers["published"], abs=0.01)
    assert "0.100, with a 95 % interval of" in claims.loc["seen-decrease", "evidence"]


def test_opposite_numbers_refute_every_size_claim():
    changes = {("A", "unseen"): 0.7, ("E", "unseen"): 0.4, ("H", "seen"): 0.9}
    changes |= {("16K", "balanced"): 0.7, ("A", "swaps"): 0.6, ("compositional", "unseen"): 0.8}
    assert set(evaluate_size_claims(changes | {("H", "matched"): 0.4})["verdict"]) == {FAILS}


def test_seeds_that_disagree_leave_every_size_claim_undecided():
    assert set(evaluate_size_claims({}, offsets=(-0.08, 0.08))["verdict"]) == {UNDECIDED}


@pytest.mark.parametrize(("model", "reason"), [(None, "no reference model"), ("x", "no results")])
def test_claims_without_results_are_listed_as_not_evaluated(model, reason):
    claims = evaluate_size_claims({}, offsets=[0], model=model)
    assert claims["verdict"].tolist() == [NONE] * 9
    assert claims["evidence"].str.contains(reason).all()


def evaluate_most_claims(stimuli, pools_by_max=True):
    claims = most.list_claims(stimuli, {"film-max": pools_by_max}, RATIOS)
    return evaluate_claims(claims).set_index("claim")


@pytest.mark.parametrize(
    ("respondent", "expected"),
    [
        (
            "estimates",
            dict.fromkeys(["ratio-effect", "pairing", "estimation", "area", "cues"], HOLDS),
        ),
        ("estimates, with lapses", {"learning": FAILS, "estimation": HOLDS}),
        ("pairs", {"ratio-effect": FAILS, "pairing": FAILS, "estimation": FAILS}),
        ("pairs, with slips", {"pairing": FAILS, "estimation": FAILS}),
        ("worsens with clutter", {"pairing": HOLDS, "estimation": FAILS}),
        ("follows area", {"area": FAILS, "cues": FAILS, "estimation": FAILS}),
        ("guesses", {"learning": FAILS} | dict.fromkeys(["pairing", "estimation", "area"], NONE)),
        ("is perfect", {"learning": HOLDS, "pairing": NONE, "estimation": UNDECIDED}),
    ],
)
def test_each_simulated_respondent_gets_the_right_verdicts(respondent, expected):
    claims = evaluate_most_claims(simulate_respondent(respondent, seed_count=5))
    assert dict(claims["verdict"][list(expected)]) == expected


@pytest.mark.parametrize(
    ("respondent", "account"), [("pairs", "difference 0"), ("worsens with clutter", "number of")]
)
def test_the_best_curve_is_named_and_one_seed_never_shows_estimation(respondent, account):
    claim = evaluate_most_claims(simulate_respondent(respondent, seed_count=1)).loc["estimation"]
    assert f"best first: {account}" in claim["evidence"]
    assert "items alone (one seed)" in claim["evidence"]
    assert claim["verdict"] != HOLDS


def test_no_strategy_is_inferred_from_mean_pooling_or_from_confounded_counts():
    stimuli = simulate_respondent("estimates", seed_count=1)
    claims = evaluate_most_claims(stimuli, pools_by_max=False)
    assert claims["verdict"][["pairing", "estimation", "counter"]].tolist() == [NONE] * 3
    assert claims.loc["learning", "published"] == pytest.approx(np.mean([0.92, 0.93, 0.92, 0.92]))
    confounded = evaluate_most_claims(simulate_respondent("estimates", 1, COUNTS[:10]))
    assert "see most.weber_ratios" in confounded.loc["estimation", "evidence"]


@pytest.mark.parametrize(
    ("counter", "expected"), [("is perfect", HOLDS), ("guesses", FAILS), ("estimates", UNDECIDED)]
)
def test_counter_is_compared_on_the_mixed_control(counter, expected):
    both = [simulate_respondent("estimates", 1), simulate_respondent(counter, 1, model="counter")]
    assert evaluate_most_claims(pd.concat(both)).loc["counter", "verdict"] == expected


@pytest.mark.parametrize(("mean", "expected"), [(0.9, HOLDS), (0.5, FAILS), (0.72, UNDECIDED)])
def test_a_users_model_is_compared_with_the_commoner_answer(mean, expected):
    item = np.arange(1000)
    rows = pd.DataFrame({"item": item, "answer": item % 10 < 7, "correct": item < 1000 * mean})
    results = SimpleNamespace(predictions=rows.assign(model="film", seed=0, test_set="test"))
    assert accuracy.compute_tables(results, "")["claims.csv"]["verdict"].tolist() == [expected]


@pytest.mark.parametrize(("respondent", "expected"), [("estimates", HOLDS), ("pairs", FAILS)])
def test_people_who_each_answer_other_items_get_the_same_verdicts(respondent, expected):
    answers = simulate_respondent(respondent, seed_count=12, model="people").sample(
        frac=0.3, random_state=0
    )
    claims = evaluate_claims(most.list_claims(answers, {}, RATIOS, ["people"]))
    verdicts = claims.query("model == 'people'").set_index("claim")["verdict"]
    assert verdicts[["pairing", "estimation"]].tolist() == [expected] * 2
