"""Names from the manual of 0.4.0. test_golden.py has the paths and columns."""

import pkgutil
import re
from pathlib import Path

import pytest

from bigmost.experiment.config import load_config
from bigmost.experiment.reference import render_reference_page
from tests.projects import TINY, Project, run_cli

TARGETS = {"all", "report", "table1", "size", "most", "own", "search", "stimuli"}
MODELS = {
    "size": "film text-only image-only film-augmented cnn-lstm stacked-attention film-pixels "
    "film-told-opposites degree degree-soft degree-no-uniqueness degree-unrouted degree-no-set "
    "degree-learned-measure",
    "most": "film text-only film-max film-pre film-coll counter counter-soft",
    "own": "film text-only image-only",
}


def test_config_keys_exist():
    expected = set((Path(__file__).parent / "golden/config_keys.txt").read_text().split())
    assert expected <= set(re.findall(r"(?m)^\| `(.*?)`", render_reference_page()))


def test_targets_exist(tmp_path):
    listing = Project.create(tmp_path, TINY).run("--list-target-rules")
    assert set(re.findall(r"(?m)^\w+", listing)) >= TARGETS


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("init", []),
        ("audit", ["--json", "--k-mean"]),
        ("ask", ["--backbone"]),
        ("score", ["--test-set", "--out"]),
    ],
)
def test_commands_and_options_exist(command, options):
    result = run_cli(command, "--help")
    assert result.returncode == 0
    assert set(options) <= set(result.stdout.split())


@pytest.mark.parametrize(
    "name",
    [
        "bigmost.ask:TrainedRun.ask",
        "bigmost.config.networks:Options",
        "bigmost.config.networks:Width",
        "bigmost.models.interface:Inputs",
        "bigmost.models.interface:Model.calibrate",
        "bigmost.models.interface:Model.loss",
        "bigmost.models.interface:Model.replayable",
    ],
)
def test_imports_exist(name):
    assert pkgutil.resolve_name(name) is not None


@pytest.mark.parametrize("study", MODELS)
def test_models_can_be_selected(study):
    config = load_config(overrides={study: {"models": MODELS[study].split()}})
    assert list(getattr(config, study).model_definitions) == MODELS[study].split()
