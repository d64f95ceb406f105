"""Files of answers: how they are read, matched with an export, and scored."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from bigmost.base.errors import InputError
from bigmost.base.tabular import write_csv
from bigmost.experiment.scoring import score_answers
from bigmost.scenes.export import assign_lists, compute_item_ids
from bigmost.studies.most import stimuli
from bigmost.studies.most.world import Stimuli
from bigmost.studies.size.stimuli import select_export_items
from bigmost.systems.replies import parse_reply
from tests.fixtures import generate_size_split
from tests.projects import run_cli

REPLIES = {
    True: [
        "Yes.",
        "**Yes**",
        "yes, it is",
        "Yes it is",
        "TRUE",
        "1",
        "y",
        "Answer: true",
        "The statement is true.",
        "<think>No? Hm.</think> Yes",
        "It is the largest, so the answer is \\boxed{yes}",
        "Yes, there is no doubt.",
    ],
    False: [
        "**No**",
        "no",
        "Answer: false",
        "No, it is not.",
        "No - too small",
        "0",
        '"No."',
        "It is small.\nFinal answer: No",
    ],
    None: [
        "",
        "Yes or no",
        "Yes and no.",
        "true/false",
        "No. Wait, yes.",
        "Sorry, I cannot help with that.",
        "I have no idea",
        "No red circle is visible",
        "It is not true",
        "I can't tell if it is true.",
        "I cannot say yes",
        "Nobody knows",
        "No-one knows",
    ],
}


@pytest.mark.parametrize(
    ("expected", "reply"), [(a, r) for a, each in REPLIES.items() for r in each]
)
def test_a_reply_is_read_as_yes_or_no_only_if_it_says_just_one(expected, reply):
    assert parse_reply(reply) is expected


@given(
    word=st.sampled_from(["yes", "no", "True", "FALSE"]),
    markup=st.sampled_from(["{}", "**{}**", "`{}`", "“{}”", "({})", "<b>{}</b>"]),
    frame=st.sampled_from(
        ["{}", " {}. ", "Answer: {}", "The answer is {}!", "{}, because it is red"]
    ),
)
def test_markup_and_framing_do_not_change_a_reply(word, markup, frame):
    assert parse_reply(frame.format(markup.format(word))) is (word.lower() in ("yes", "true"))


def export_size_items(config, seed):
    scenes, examples = generate_size_split(config.size.scenes, 800, seed=seed)
    items = select_export_items("seen", scenes, examples, 400, k_mean=0.29)
    return items.assign(id=compute_item_ids(scenes, items), file=items["scene"])


@pytest.fixture(scope="module")
def size_items(config):
    return export_size_items(config, seed=7)


@pytest.fixture
def score_tables(tmp_path):
    def run(items, predictions, *test_sets):
        write_csv(items, tmp_path / "stimuli.csv")
        write_csv(predictions, tmp_path / "answers.csv")
        return score_answers(tmp_path / "stimuli.csv", tmp_path / "answers.csv", test_sets)

    return run


def test_an_export_of_part_of_a_test_set_is_balanced(size_items):
    classes = size_items.query("test_set == 'seen'").value_counts(["sentence", "answer"])
    assert (len(classes), set(classes)) == (80, {5})


def test_scoring_detects_the_shortcut_strategy(size_items, score_tables):
    says_yes = (size_items["depth"] == 0) == (size_items["adjective"] == "big")
    tables = score_tables(size_items, size_items[["id"]].assign(prediction=says_yes))
    shortcut = tables["controls"].set_index("rule")["accuracy"]["largest-of-shape"]
    assert 0.88 < shortcut < 0.96
    assert tables["table"]["mean"].item() == pytest.approx(shortcut)
    assert tables["mutual_exclusivity"]["mean"].item() == 1
    assert tables["strategy"]["sides_with_shortcut"].item() == 1


def test_exported_rule_columns_say_that_they_hold_correctness(size_items):
    says_yes = (size_items["depth"] == 0) == (size_items["adjective"] == "big")
    assert size_items["largest-of-shape_is_correct"].equals(says_yes == size_items["answer"])


def test_resaved_items_and_long_cells_score_as_clean_files_do(size_items, tmp_path):
    items, answers = tmp_path / "items.csv", tmp_path / "answers.csv"
    size_items[["id"]].assign(prediction=size_items["answer"]).assign(
        response=["x" * 140_000] + [""] * (len(size_items) - 1)
    ).to_csv(answers, index=False)
    resaved = size_items.assign(answer=np.where(size_items["answer"], "yes", "no"))
    resaved.to_csv(items, sep=";", decimal=",", index=False, encoding="utf-8-sig")
    assert score_answers(items, answers)["table"]["mean"].item() == 1
    items.write_bytes(items.read_bytes()[:-70])
    with pytest.raises(InputError, match=r"items\.csv, line 801: '\w+' is"):
        score_answers(items, answers)


def test_respondents_count_as_seeds(size_items, score_tables):
    answers = [
        size_items[["id"]].assign(respondent="right", probability=0.1 + 0.8 * size_items["answer"]),
        size_items[["id"]].assign(respondent="always yes", probability=0.7),
    ]
    tables = score_tables(size_items, pd.concat(answers))
    assert tables["table"][["mean", "respondents"]].to_numpy().tolist() == [[0.75, 2]]
    assert tables["mutual_exclusivity"]["mean"].item() == 0.5


def test_each_persons_weber_fraction_is_recovered_from_their_own_trials(config, score_tables):
    options = {"ratios": ["1:2", "3:4", "5:6", "7:8"], "weber_ratios": [], "layouts": ["random"]}
    spec = Stimuli(seed=7, world=config.most.scenes, items=256, controls=["size"], **options)
    scenes, items = stimuli.generate_stimuli(spec)
    items["id"], rng, answers = compute_item_ids(scenes, items), np.random.default_rng(0), []
    for w in (0.1, 0.15, 0.2, 0.25, 0.3):
        trials = items.sample(2000, replace=True, random_state=rng)
        signal = (trials["more"] - trials["fewer"]) / np.hypot(trials["more"], trials["fewer"])
        says_yes = (rng.random(2000) < ndtr(signal / w)) == trials["answer"]
        answers.append(trials[["id"]].assign(respondent=f"w={w}", prediction=says_yes))
    table = score_tables(items, pd.concat(answers))["respondents"].set_index("respondent")
    assert table["w"].tolist() == pytest.approx([0.19, 0.1, 0.15, 0.2, 0.25, 0.3], rel=0.2)
    assert table["coverage"][1:].between(0.75, 0.83).all()


def test_each_persons_k_is_recovered_from_their_own_list(size_items, score_tables):
    trials = assign_lists(size_items, 3).merge(size_items[["id", "depth", "adjective"]])
    k = trials["list"].map({1: 0.15, 2: 0.3, 3: 0.5})
    says_yes = (trials["depth"] < k) == (trials["adjective"] == "big")
    answers = trials[["id"]].assign(respondent=trials["list"], prediction=says_yes)
    answers = pd.concat(
        [answers.drop(index=5), answers.head(2)]
    )  # a missed and two repeated trials
    table = score_tables(size_items, answers)["respondents"].set_index("respondent")
    assert table["fitted_k"].tolist() == pytest.approx([0.3, 0.15, 0.3, 0.5], abs=0.07)
    assert table.loc["(all)", "items"] == 799


@pytest.mark.parametrize("list_count", [2, 5])
def test_lists_have_the_same_mix_in_their_own_order_and_no_image_twice(size_items, list_count):
    lists = assign_lists(size_items, list_count).merge(size_items[["id", "answer", "item"]])
    assert sorted(lists["id"]) == sorted(size_items["id"])
    assert not lists.duplicated(["list", "file"]).any()
    for _, rows in lists.groupby("list"):
        assert rows["position"].tolist() == [*range(1, 800 // list_count + 1)]
        assert rows["answer"].mean() == 0.5
        assert abs(rows["position"].corr(rows["item"])) < 0.25


def test_abstentions_and_missing_items_are_counted_and_not_scored(size_items, score_tables):
    replies = np.where(size_items["answer"], "Yes.", "**No**").astype(object)
    replies[:3] = ["", "I cannot tell", "yes or no"]
    answers = size_items[["id"]].assign(prediction=replies).drop(index=range(3, 40))
    (row,) = score_tables(size_items, answers)["table"].itertuples()
    assert (row.mean, row.items, row.coverage, row.abstentions) == (1, 360, 0.9, 3)


@pytest.mark.parametrize("undecided", [None, "NA", 0.5])
def test_an_undecided_probability_is_an_abstention(size_items, score_tables, undecided):
    answers = size_items[["id"]].assign(probability=[undecided, *size_items["answer"][1:] * 0.9])
    (row,) = score_tables(size_items, answers)["table"].itertuples()
    assert (row.mean, row.abstentions) == (1, 1)


def test_json_lines_score_as_the_same_csv_does(size_items, score_tables, tmp_path):
    answers = size_items[["id"]].assign(prediction=[None, "Yes!", *size_items["answer"][2:]])
    expected = score_tables(size_items, answers)["table"]
    lines = [json.dumps(row) for row in answers.to_dict("records")]
    (path := tmp_path / "answers.jsonl").write_text("\n\n".join(lines), "utf-8-sig", newline="\r\n")
    assert score_answers(tmp_path / "stimuli.csv", path)["table"].equals(expected)
    path.write_text("\n".join(lines)[:-5])
    with pytest.raises(InputError, match="line 800: it is not one JSON object"):
        score_answers(tmp_path / "stimuli.csv", path)


def test_answers_to_another_export_are_rejected(config, size_items, score_tables):
    other = export_size_items(config, seed=8)
    with pytest.raises(InputError, match=r"answers 800 items \(seen-\d+-\w{6}, .*Ids belong to"):
        score_tables(size_items, other[["id"]].assign(prediction=other["answer"]))
    with pytest.raises(InputError, match="that this export lacks"):
        score_tables(size_items, other.drop(columns="id").assign(probability=0.9, seed=0))


def test_a_repeated_item_needs_a_respondent(size_items, score_tables):
    answers = pd.DataFrame({"id": size_items["id"][[0, 1, 1]], "prediction": "yes"})
    with pytest.raises(
        InputError, match=r"1 item \(seen-.* more than once; add a column 'respondent'"
    ):
        score_tables(size_items, answers)


def test_one_test_set_can_be_scored_alone(size_items, score_tables):
    answers = size_items.query("test_set == 'seen'")[["id"]].assign(prediction="no")
    tables = score_tables(size_items, answers, "seen")
    assert (tables["table"]["mean"].item(), "mutual_exclusivity" in tables) == (0.5, False)
    with pytest.raises(InputError, match="did you mean 'seen'"):
        score_tables(size_items, answers, "sen")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "needs one column of answers"),  # the exported file's `answer` is the truth
        ({"prediction": "yes", "probability": 0.1}, "needs one column of answers"),
        ({"probability": 70}, "line 2: 'probability' is '70'; write a number from 0 to 1"),
        ({"prediction": "maybe"}, "has no yes or no for these items, and 800 abstentions"),
    ],
)
def test_ambiguous_predictions_raise(size_items, score_tables, columns, message):
    with pytest.raises(InputError, match=message):
        score_tables(size_items, size_items.assign(**columns))


def test_the_command_prints_tables_and_overwrites_no_input(size_items, tmp_path):
    write_csv(size_items, items := tmp_path / "stimuli.csv")
    answers = size_items[["id"]].assign(Probability=np.where(size_items["answer"], "0,9", "20 %"))
    answers.to_csv(path := tmp_path / "table.csv", sep=";", index=False)
    assert "| seen     | 1.000 |" in run_cli("score", items, path, "--out", tmp_path / "out").stdout
    assert pd.read_csv(tmp_path / "out/table.csv")["mean"].tolist() == [1]
    assert "would overwrite" in run_cli("score", items, path, "--out", tmp_path).stderr
    assert "is not a stimuli.csv" in run_cli("score", tmp_path / "out/table.csv", path).stderr
