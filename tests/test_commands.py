"""`bigmost ask` and `bigmost score`, on the results of the smoke workflow."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from bigmost.ask import TrainedRun
from bigmost.base.errors import InputError
from tests.projects import run_cli

RUN = "results/smoke/size/runs/film/H/seed0"


@pytest.fixture(scope="module")
def project(smoke, tmp_path_factory):
    project = smoke[0].copy_to(tmp_path_factory.mktemp("exported") / "project")
    project.run("stimuli")
    return project


def test_exported_items_have_their_images(project):
    for study, items in (("size", 7 * 80), ("most", 45 * 2)):
        table = project.read_table(f"smoke/{study}/stimuli.csv")
        assert table["id"].nunique() == items
        images = project.directory.glob(f"results/smoke/{study}/stimuli/*.png")
        assert set(table["file"]) == {path.name for path in images}


def test_scoring_our_own_models_predictions_gives_the_workflows_numbers(project, tmp_path):
    directory = project.directory / "results/smoke/size"
    files = sorted(directory.glob("runs/film/H/seed0/predictions/*.csv"))
    pd.concat(map(pd.read_csv, files)).to_csv(tmp_path / "answers.csv", index=False)
    run_cli(
        "score", directory / "stimuli.csv", tmp_path / "answers.csv", "--out", directory / "scored"
    )
    for scored, built in (("table", "intervals"), ("mutual_exclusivity", "figures/figure5")):
        actual = project.read_table(f"smoke/size/scored/{scored}.csv")
        expected = project.read_table(f"smoke/size/{built}.csv").query("setting == 'H'")
        expected = expected[expected["model"] == "film"] if "model" in expected else expected
        shared = [name for name in ("test_set", "mean", "low", "high") if name in actual]
        assert len(actual[shared].merge(expected[shared])) == len(actual) > 1


@pytest.mark.parametrize(
    ("run", "test", "images"),
    [
        ("size/runs/film/H", "seen", "size-seen-*/images/32.npy"),
        ("size/runs/degree/A", "seen", "size-seen-*/images/32.npy"),
        ("most/runs/film/Q-half", "stimuli", "most-stimuli-*/images/64.npy"),
    ],
)
def test_ask_matches_the_saved_prediction(smoke, tmp_path, run, test, images):
    results = smoke[0].directory / "results"
    item = smoke[0].read_table(f"smoke/{run}/seed0/predictions/{test}.csv").iloc[3]
    (path,) = results.glob(f"cache/pools/{images}")
    Image.fromarray(np.load(path)[item["scene"]]).save(tmp_path / "scene.png")
    trained = TrainedRun(results / "smoke" / run / "seed0")
    actual = trained.ask(tmp_path / "scene.png", item["sentence"], f" {item['sentence'].upper()}.")
    assert actual == pytest.approx([item["probability"]] * 2, abs=0.005)


def test_ask_raises_on_invalid_input(project):
    run, image = (
        project.directory / RUN,
        project.directory / "results/smoke/size/stimuli/seen-0.png",
    )
    trained = TrainedRun(run)
    for attempt, message in [
        (lambda: TrainedRun(run.parent), "there is no weights.safetensors in"),
        (lambda: TrainedRun(run, backbone=image), "is not the resnet18 that this run was trained"),
        (lambda: trained.ask(run / "run.json", "the circle"), r"cannot read .*run\.json"),
        (lambda: trained.ask("nowhere.png", "the circle"), r"cannot read nowhere\.png"),
        (lambda: trained.ask(image, " . "), "a sentence is empty"),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()
    result = run_cli("ask", run, image, "The red circle is huge")
    assert result.stderr.startswith("error: the model never saw the word 'huge'; it knows: a, big,")
