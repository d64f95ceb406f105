"""Pretrained models, files of answers and people, through the workflow."""

import json

import pytest

from tests.fixtures import write_people_release
from tests.projects import SMOKE, Project, run_cli

SIZE = {"system_items": 4, "export": {"lists": 4}}
MOST = {"layouts": ["random", "paired"], "controls": ["size", "mixed"], "weber_ratios": []}


def test_every_kind_of_system_joins_the_tables_of_the_trained_models(
    config, smoke_copy, tiny_model, tmp_path
):
    project, results = smoke_copy, smoke_copy.directory / "results/smoke"
    size = SIZE | {
        "settings": ["H"],
        "models": ["film"],
        "datasets.8K.tests": ["seen", "unseen", "balanced"],
    }
    project.configure(SMOKE | {"studies": ["size"], "size": size}).run("stimuli")
    items = project.read_table("smoke/size/stimuli.csv")
    lists = project.read_table("smoke/size/lists.csv").merge(items[["id", "answer"]])
    replies = (
        lists["answer"]
        .map({True: "**Yes**", False: "Answer: no"})
        .mask(lists["position"] == 1, "Sorry")
    )
    lists.assign(respondent=lists["list"], prediction=replies).to_csv(tmp_path / "oracle.csv")
    write_people_release(tmp_path / "people", config.size.scenes)
    copy = (results / "size/runs/film/H/seed0/predictions/seen.csv").copy(tmp_path / "copy.csv")
    systems = {
        "tiny": {"model": str(tiny_model)},
        "oracle": {"answers": str(tmp_path / "oracle.csv")},
    }
    size |= {
        "systems": systems | {"copy": {"answers": str(copy)}},
        "people.path": str(tmp_path / "people"),
    }
    output = project.configure(SMOKE | {"studies": ["size"], "size": size}).run("--verbose")
    assert "rule train" not in output
    assert "**tiny** fails at the format" in output

    models = project.read_table("smoke/size/models.csv").set_index(["model", "test_set"])
    assert models.loc[("copy", "seen"), "mean"] == models.loc[("film", "seen"), "mean"]
    assert models.loc["oracle", "mean"].tolist() == [1, 1, 1]
    assert models.loc["people", "mean"].to_dict() == {"borderline": 0.5, "clearcut": 1}
    assert models.loc[("film", "clearcut"), "items"] == 4
    respondents = project.read_table("smoke/size/respondents.csv").set_index(
        ["model", "respondent"]
    )
    assert respondents.loc[("oracle", "(all)"), ["abstentions", "coverage"]].tolist() == [4, 0.99]
    assert list(respondents.loc["tiny"].index) == ["(all)", "true", "quoted", "brief"]
    beside = project.read_table("smoke/size/systems.csv").query(
        "system == 'tiny' and test_set == 'seen'"
    )
    assert {"tiny", "film", "largest-of-shape"} < set(beside["model"])
    assert beside["items"].max() == 4
    difference = project.read_table("smoke/size/comparisons.csv").set_index(
        ["model", "minus", "test_set"]
    )
    assert difference.loc[("film", "copy", "seen"), ["items", "difference"]].tolist() == [80, 0]
    assert "oracle" in set(project.read_table("smoke/size/figures/distance.csv")["answerer"])
    assert '"tiny": [' in (results / "report.html").read_text()
    record = json.loads((results / "size/systems/models.json").read_text())["tiny"]
    assert (record["dtype"], len(record["prompts"])) == ("float32", 3)

    assert "Nothing to be done" in project.run()
    assert "_systems" not in run_cli("clean", cwd=project.directory).stdout
    (tmp_path / "oracle.csv").write_text("id,prediction\nseen-0-000000,yes")
    assert project.count_scheduled_jobs()["ask_model"] == 0
    assert "answers 1 item (seen-0-000000) that this export lacks" in project.run(succeeds=False)
    systems["tiny"]["prompts"] = {"other": "{sentence}"}
    project.configure(SMOKE | {"studies": ["size"], "size": size})
    assert project.count_scheduled_jobs()["ask_model"] == 5


@pytest.mark.slow
def test_a_pretrained_model_alone_trains_nothing(tiny_model, tmp_path):
    alone = {"models": [], "systems": {"tiny": {"model": str(tiny_model)}}}
    size = alone | {"settings": ["A"], "datasets.8K.tests": ["seen"]}
    project = Project.create(tmp_path, SMOKE | {"size": size, "most": alone | MOST})
    assert "rule train" not in project.run("--verbose")
    for study in ("size", "most"):
        assert set(project.read_table(f"smoke/{study}/models.csv")["model"]) == {"tiny"}
        kinds = set(project.read_table(f"smoke/{study}/positive_controls.csv")["kind"])
        assert {"test", "blank", "shape", "colour"} <= kinds
    assert "tiny" in set(project.read_table("smoke/most/claims.csv")["model"])


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"model": "./nowhere"}, "most.systems.x.model: there is nothing at './nowhere'"),
        ({"answers": "Snakefile"}, "Snakefile needs a header with these columns: id"),
    ],
)
def test_a_bad_system_stops_the_run_before_any_job(tmp_path, system, message):
    project = Project.create(tmp_path, SMOKE | {"most.systems.x": system})
    assert message in project.run_expecting_error("most")


def test_a_model_that_cannot_be_fetched_is_named_with_the_remedy(tmp_path):
    project = Project.create(tmp_path, SMOKE | {"most.systems.x.model": "some/model"})
    project.environment = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    output = project.run("most", "--cores", "1", succeeds=False)
    assert "cannot download some/model at revision main" in output
    assert not list(tmp_path.glob("results/_store/**/weights.safetensors"))
