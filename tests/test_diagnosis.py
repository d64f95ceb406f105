"""Positive controls, and the diagnoses of simulated models."""

import re

import numpy as np
import pandas as pd
import pytest

from bigmost.analysis.diagnosis import diagnose_model, score_controls
from bigmost.analysis.predictions import add_correctness
from bigmost.analysis.respondents import summarise_probabilities
from bigmost.scenes.geometry import compute_areas
from bigmost.scenes.records import BLANK_SCENE, is_occupied
from bigmost.studies.most import questions as most_questions
from bigmost.studies.most.captions import Predicate
from bigmost.studies.most.stimuli import generate_set
from bigmost.studies.size import questions as size_questions
from tests.fixtures import generate_size_split
from tests.test_most_data import create_stimuli_spec


def evaluate_control(sentence, objects):
    if match := re.fullmatch(r"There is an? (?:(\w+) )?(\w+)", sentence):
        return Predicate(colour=match[1], shape=match[2]).match_objects(objects).any()
    words = re.fullmatch(r"\w+ (\w+) (\w+) is bigger than \w+ (\w+) (\w+)", sentence).groups()
    first, second = (
        compute_areas(objects[Predicate(colour=colour, shape=shape).match_objects(objects)])
        for colour, shape in (words[:2], words[2:])
    )
    assert first.min() >= 2.5 * second.max() or second.min() >= 2.5 * first.max()
    return first.min() > second.max()


@pytest.mark.parametrize("study", ["size", "most"])
def test_controls_are_balanced_and_true_to_the_tests_own_images(config, study):
    if study == "size":
        scenes, examples = generate_size_split(config.size.scenes, 160)
        questions = size_questions.list_questions(scenes, examples, "balanced", 80)
    else:
        scenes, examples = generate_set(
            create_stimuli_spec(config, 0, 160), "random", "mixed", "1:2"
        )
        questions = most_questions.list_questions(scenes, examples, 80)
    by_kind = dict(list(questions.groupby("kind")))
    test, blank = by_kind.pop("test"), by_kind.pop("blank")
    assert (len(test), set(blank["scene"])) == (80, {BLANK_SCENE})
    assert set(blank["sentence"]) <= set(test["sentence"])
    assert {kind: rows["answer"].sum() * 2 for kind, rows in by_kind.items()} == dict.fromkeys(
        ["shape", "colour", "comparison"], 24
    )
    for row in pd.concat(by_kind.values()).itertuples():
        assert row.scene in set(test["scene"])
        scene = scenes[row.scene]
        assert evaluate_control(row.sentence, scene[is_occupied(scene)]) == row.answer


def simulate_model(known, mass=0.95, scale=1, item_count=400):
    """It answers the `known` kinds of question, and guesses the rest."""
    rng, kinds = np.random.default_rng(0), ["test", "blank", "shape", "colour", "comparison"]
    rows = pd.MultiIndex.from_product(
        [kinds, range(3), range(item_count)], names=["kind", "seed", "item"]
    ).to_frame(index=False)
    answer, noise = rows["item"] % 2 == 0, rng.random(len(rows))
    probability = scale * np.where(rows["kind"].isin(known), 0.6 * answer + 0.4 * noise, noise)
    columns = {"answer": answer, "probability": probability, "answer_mass": mass}
    return add_correctness(rows.assign(model="x", test_set="x", **columns))


SEES = ["shape", "colour", "comparison"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"known": [*SEES, "test"]}, "passes the test"),
        ({"known": SEES}, "fails at the word"),
        ({"known": SEES[:2]}, "fails at seeing: it cannot tell which of two"),
        ({"known": [*SEES, "test"], "mass": 1e-7}, "fails at the format: the two answers get 0%"),
        ({"known": [*SEES, "test"], "scale": 0.4}, "fails at the format: it tells true from false"),
        ({"known": SEES, "item_count": 20}, "has no diagnosis"),
    ],
)
def test_each_simulated_failure_gets_its_diagnosis(options, expected):
    assert diagnose_model(score_controls(simulate_model(**options)).set_index("kind")).startswith(
        expected
    )


def test_auc_counts_ordered_pairs_and_half_of_the_ties():
    rows = pd.DataFrame({"probability": [0.1, 0.4, 0.4, 0.8], "answer": [False, False, True, True]})
    actual = summarise_probabilities(add_correctness(rows.assign(seed=0)))
    assert (actual["auc"], actual["yes_fraction"]) == (3.5 / 4, 0.25)
