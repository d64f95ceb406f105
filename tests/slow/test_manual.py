"""Follow the manual at smoke size: run its commands and examples, then use what they built."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bigmost.locations import SHIPPED
from tests.fixtures import COMPOSITIONAL, write_malevic_split
from tests.pages import list_code_blocks, save_example_files

pytestmark = pytest.mark.slow

# `make test-install` and `make test-conda` run these.
SLOW_CHECK_PATTERN = re.compile(r"^(make|source|pip|cd|bigmost init) |--sdm conda")
DRY_RUN_PATTERN = re.compile(r"--profile slurm|paper|all-models|pretrained")
EXAMPLES = [
    path.stem
    for path in SHIPPED.glob("config/examples/*.yaml")
    if path.stem not in ("all-models", "pretrained")
]


def list_commands():
    for language, text in list_code_blocks("sh|python"):
        text = text.replace("results/compact", "results/smoke").replace("\\\n", "")
        if language == "python":
            yield "python", text
            continue
        for line in text.splitlines():
            if not SLOW_CHECK_PATTERN.search(line := line.split(" #")[0].strip()):
                yield "bash", line + " --dry-run" * bool(DRY_RUN_PATTERN.search(line))
    for example in EXAMPLES:
        yield "bash", f"snakemake --cores 8 --configfile config/examples/{example}.yaml"


@pytest.fixture(scope="module")
def project(smoke, config, tmp_path_factory):
    project = smoke[0].copy_to(tmp_path_factory.mktemp("manual") / "project")
    save_example_files(project.directory)
    write_malevic_split(
        project.directory.parent / "malevic", COMPOSITIONAL, "val", config.size.scenes, 80
    )
    search_path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for program, command in dict.fromkeys(list_commands()):
        result = subprocess.run(
            [program, "-c", command],
            cwd=project.directory,
            env=os.environ | project.environment | search_path,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, f"{command}\n{(result.stdout + result.stderr)[-3000:]}"
    return project


@pytest.mark.parametrize("example", sorted(EXAMPLES))
def test_each_example_gets_a_report_in_a_directory_of_its_own(project, example):
    report = (project.directory / "results" / example / "report.html").read_text()
    assert re.search(r"This experiment changes .*(size|most|own)\.\w", report)


def test_example_configs_have_their_documented_effects(project):
    def read_predictions(experiment, run, test):
        return project.read_table(f"{experiment}/{run}/seed0/predictions/{test}.csv")

    unseen = read_predictions("unexpected-share", "size/runs/film/I", "unseen")
    assert set(unseen.query("adjective == 'big'")["noun"]) == {"circle", "rectangle"}
    world = read_predictions("other-world", "size/runs/film/H", "balanced")
    assert set(world["shape"]) == {"circle", "triangle"}
    assert "cyan" in set(world["colour"])
    assert world["k"].mean() > 0.4
    record = project.directory / "results/backbone/size/runs/film/H/seed0/run.json"
    assert json.loads(record.read_text())["features"][0]["backbone"] == "resnet50"
    assert set(project.read_table("quantifiers/most/table.csv")["ratio"]) == {
        "all",
        "1:2",
        "3:5",
        "5:7",
    }
    own = project.read_table("own-images/own/models.csv").set_index("model")["mean"]
    assert own["film"] > 0.75 > own["text-only"]


def test_snakemakes_own_report_holds_the_figures(project):
    assert "figure2.png" in (project.directory / "workflow-report.html").read_text()


def test_the_manuals_own_model_joins_the_tables(project):
    assert "bag-of-words" in set(project.read_table("own-model/size/models.csv")["model"])
