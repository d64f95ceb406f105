"""Another study, another reference model, and Snakemake's ways to extend a workflow."""

import re
import shutil
from pathlib import Path

import pytest

from tests.projects import SMOKE, TINY, Project

PARITY = Path(__file__).with_name("parity")
IMPORT = "from bigmost.locations import WORKFLOW\n"


def test_a_study_is_one_package_one_rule_file_and_its_preset_values(tmp_path):
    project = Project.copy_checkout(tmp_path, {"preset": "smoke", "studies": ["parity"]})
    shutil.copytree(PARITY / "package", tmp_path / "src/bigmost/studies/parity")
    shutil.copy(PARITY / "parity.smk", tmp_path / "workflow/rules")
    with (tmp_path / "config/presets/common.yaml").open("a") as preset:
        preset.write((PARITY / "preset.yaml").read_text())
    assert "Accuracy on odd and even." in project.run()
    assert project.read_table("smoke/parity/models.csv")["mean"].item() > 0.9
    assert "<h2>Odd and even</h2>" in (tmp_path / "results/smoke/report.html").read_text()


def test_studies_run_without_film(smoke_copy):
    smoke_copy.configure(SMOKE | {"size.models": ["degree"], "most.models": ["counter"]})
    assert "size.reference_model" in smoke_copy.run_expecting_error("table1")
    smoke_copy.run()
    assert set(smoke_copy.read_table("smoke/size/models.csv")["model"]) == {"degree"}
    findings = (smoke_copy.directory / "results/smoke/report.html").read_text()
    assert "has no reference model" in findings and "FiLM's accuracy" not in findings


def test_another_reference_model_gets_the_tables_and_claims(smoke_copy):
    size = {"settings": ["A"], "models": ["film", "degree"], "reference_model": "degree"}
    size |= {"model_definitions": {"degree": {"only": None}}}
    output = smoke_copy.configure(SMOKE | {"studies": ["size"], "size": size}).run()
    assert "Table 1. degree's accuracy" in output
    degree = smoke_copy.read_table("smoke/size/models.csv").query("model == 'degree'")
    assert smoke_copy.read_table("smoke/size/table1.csv")["mean"].tolist() == list(
        degree["mean"][:3]
    )
    assert (
        "<code>degree</code>: Trained on"
        in (smoke_copy.directory / "results/smoke/report.html").read_text()
    )


@pytest.mark.parametrize(
    ("snakefile", "arguments", "run_count"),
    [
        ('configfile: "mine.yaml"\ninclude: WORKFLOW', [], 2),
        ('configfile: "mine.yaml"\ninclude: WORKFLOW', ["--config", "seeds=[0]"], 1),
        ('configfile: "mine.yaml"\ninclude: WORKFLOW', ["--configfile", "three.yaml"], 3),
        ('configfile: "mine.yaml"\nconfig["seeds"] = [4]\ninclude: WORKFLOW', [], 1),
        (f"module m:\n    snakefile: str(WORKFLOW)\n    config: {TINY}\nuse rule * from m", [], 1),
    ],
    ids=["configfile", "--config", "--configfile", "assignment", "module"],
)
def test_the_config_can_come_from_the_snakefile(tmp_path, snakefile, arguments, run_count):
    project = Project.create(tmp_path, {"preset": "compact"})
    (tmp_path / "mine.yaml").write_text(
        "preset: smoke\nseeds: [0, 1]\nsize.settings: [A]\nmost:\n  ratios:\n    - 7:8\n"
    )
    (tmp_path / "three.yaml").write_text("seeds: [0, 1, 2]")
    (tmp_path / "Snakefile").write_text(f"{IMPORT}{snakefile}\n")
    assert project.count_scheduled_jobs("table1", *arguments)["train"] == run_count


def test_a_module_with_renamed_rules_runs_and_reuses_the_store(smoke_copy):
    config = SMOKE | {"experiment": "inner", "size": {"settings": ["A"]}}
    module = f"module m:\n    snakefile: str(WORKFLOW)\n    config: {config}\n"
    (smoke_copy.directory / "Snakefile").write_text(f"{IMPORT}{module}use rule * from m as m_*\n")
    assert "m_train" not in smoke_copy.run("m_table1")
    assert len(smoke_copy.read_table("inner/size/table1.csv")) == 3
    smoke_copy.edit_file("Snakefile", "    config:", '    prefix: "out"\n    config:')
    assert "takes no `prefix`" in smoke_copy.run_expecting_error("m_table1")


def test_a_modules_overridden_rule_still_follows_its_key(smoke_copy):
    config = SMOKE | {"size": {"training": {"epochs": 1}}}
    module = f"module m:\n    snakefile: str(WORKFLOW)\n    config: {config}\nuse rule * from m\n"
    overrides = "".join(
        f"use rule {name} from m with:\n    threads: 1\n" for name in ("train", "figure1")
    )
    (smoke_copy.directory / "Snakefile").write_text(IMPORT + module + overrides)
    smoke_copy.edit_file("src/bigmost/analysis/style.py", "#0072B2", "#000080")
    actual = smoke_copy.count_scheduled_jobs("size")
    assert (actual["train"], actual["figure1"]) == (3, 1)


def test_every_target_rule_has_a_description(tmp_path):
    listing = Project.create(tmp_path, SMOKE).run("--list-target-rules")
    assert "table1 (Build Table 1" in listing
    assert re.findall(r"(?m)^\w+$", listing) == []
