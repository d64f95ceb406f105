"""What `compact` must reach. Run `snakemake --cores 8` first: this reads results/compact/."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bigmost.ask import TrainedRun
from bigmost.scenes.render import render_scenes
from bigmost.studies.size import released
from bigmost.systems.trained import predict_answers
from tests.fixtures import COMPOSITIONAL
from tests.released import load_example_scenes

pytestmark = pytest.mark.slow

RESULTS = "results/compact"
SEEDS = [0, 1, 2]
TABLE_ROW = "| `{row.model}` | {row.statement} | {row.verdict} |"
LIST_ITEM = "**{row.verdict}** ({row.model}): {row.statement}"


@pytest.fixture(scope="module")
def scores():
    table = pd.read_csv(f"{RESULTS}/size/scores.csv").query("model == 'film'")
    return table.set_index(["seed", "test_set", "setting"])["accuracy"].sort_index()


@pytest.mark.parametrize("seed", SEEDS)
def test_every_seed_learns_the_size_task(scores, seed):
    seen, unseen, balanced = (scores[seed, test] for test in ("seen", "unseen", "balanced"))
    assert seen[[*"ABCDEFGH", "16K"]].min() >= 0.84
    assert balanced["H"] >= 0.85
    assert balanced["16K"] >= 0.88
    assert unseen["A"] < 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_every_seed_of_the_augmented_model_learns_the_size_task(seed):
    table = pd.read_csv(f"{RESULTS}/size/scores.csv").set_index(["model", "seed"]).sort_index()
    accuracy = table.loc["film-augmented", seed].set_index(["setting", "test_set"])["accuracy"]
    assert min(accuracy["A", "seen"], *accuracy["H"][["seen", "unseen", "balanced"]]) >= 0.88


def predict_yes(seed, images, examples):
    run = TrainedRun(f"{RESULTS}/size/runs/film/H/seed{seed}")
    features = np.concatenate([run.encode(batch) for batch in np.array_split(images, 20)])
    return predict_answers(run.learner, features, examples, run.hardware)["probability"] > 0.5


@pytest.mark.parametrize("seed", SEEDS)
def test_a_model_of_our_scenes_does_as_well_on_the_released_ones(reference, scores, seed):
    scenes, examples = released.read_split(reference / "malevic" / COMPOSITIONAL, "test_seen")
    accuracy = (
        predict_yes(seed, render_scenes(scenes, 112), examples) == examples["answer"]
    ).mean()
    print(f"released test_seen {accuracy:.3f}, ours {scores[seed, 'seen', 'H']:.3f}")
    assert accuracy == pytest.approx(scores[seed, "seen", "H"], abs=0.03)


@pytest.mark.parametrize("seed", SEEDS)
def test_predictions_match_on_released_and_rendered_images(reference, seed):
    scenes, examples, images = load_example_scenes(reference / "malevic/examples/set-pos", 112)
    differences = (
        predict_yes(seed, images, examples)
        != predict_yes(seed, render_scenes(scenes, 112), examples)
    ).sum()
    print(f"{differences} of {len(examples)} answers differ")
    assert differences <= 3


@pytest.mark.parametrize("training_set", ["Q-full", "Q-half"])
def test_film_learns_most(training_set):
    table = pd.read_csv(f"{RESULTS}/most/table.csv")
    table = table[(table["training_set"] == training_set) & (table["control"] != "mixed")]
    assert table.query("ratio == 'all'")["accuracy"].mean() >= 0.90
    assert table.query("ratio == '1:2'")["accuracy"].mean() >= 0.98
    assert table.query("ratio == '7:8' and layout == 'random'")["accuracy"].min() >= 0.80


def test_text_only_is_at_chance_and_film_is_not():
    table = pd.read_csv(f"{RESULTS}/most/captions.csv").query("captions == 'not always true'")
    accuracy = table.set_index(["model", "training_set"])["mean"]
    assert accuracy["film", "Q-full"] >= 0.90
    assert accuracy["text-only"].max() < 0.55


@pytest.mark.parametrize(
    ("setting", "test_set", "least"),
    [
        ("A", "unseen", 0.9),
        ("compositional", "unseen", 0.9),
        ("H", "balanced", 0.95),
        ("H", "hard", 0.8),
    ],
)
def test_degree_reaches_its_accuracy_floors(setting, test_set, least):
    table = pd.read_csv(f"{RESULTS}/size/models.csv").set_index(["model", "setting", "test_set"])
    assert table["mean"]["degree", setting, test_set] >= least


@pytest.mark.parametrize(("ratio", "least"), [("7:8", 0.95), ("10:11", 0.9)])
def test_counter_reaches_its_floors_in_every_layout_and_control(ratio, least):
    table = pd.read_csv(f"{RESULTS}/most/models.csv").query(
        "model == 'counter' and ratio == @ratio"
    )
    assert table["mean"].min() >= least


@pytest.mark.parametrize(
    ("page", "claims", "template"),
    [
        ("size", "compact/size", TABLE_ROW),
        ("results/compact/most/verdict", "compact/most", LIST_ITEM),
        ("most", "verdict/most", TABLE_ROW),
    ],
)
def test_the_docs_give_the_verdicts_of_the_report(page, claims, template):
    if not (path := Path("results", claims, "claims.csv")).exists() and "verdict" in claims:
        pytest.skip("run the config in docs/most.md first")
    text = Path(f"docs/{page}.md").read_text()
    for row in pd.read_csv(path).query("verdict != 'not evaluated'").itertuples():
        assert template.format(row=row) in text


def test_every_rule_is_near_chance_on_its_control():
    size = pd.read_csv(f"{RESULTS}/size/controls.csv").query(
        "test_set == 'matched' and rule != 'mean-k'"
    )
    most = pd.read_csv(f"{RESULTS}/most/controls.csv")
    most = most[most["test_set"].str.contains("-mixed-")]
    assert (len(size), most["rule"].nunique()) == (5, 6)
    assert pd.concat([size, most])["accuracy"].between(0.44, 0.56).all()
