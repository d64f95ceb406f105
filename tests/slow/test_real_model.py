"""SmolVLM, from the hub, through the workflow."""

import pytest

from tests.projects import Project

pytestmark = pytest.mark.slow


def test_the_example_model_answers_with_yes_or_no_and_sees_colours(tmp_path):
    size = {"models": [], "datasets.8K.tests": ["balanced"], "system_items": 40}
    project = Project.create(tmp_path, {"studies": ["size"]})
    project.run("--configfile", "config/examples/pretrained.yaml", "--config", f"size={size}")
    controls = project.read_table("pretrained/size/positive_controls.csv").set_index("kind")
    assert controls["answer_mass"].min() > 0.9
    assert controls.loc["colour", "auc"] > 0.9
