"""The outputs of the whole smoke workflow."""

import hashlib
import json
import re

import pandas as pd
import pytest

from bigmost.experiment.config import load_config
from tests.projects import SMOKE, run_cli

RUN = "results/smoke/size/runs/film/H/seed0"


@pytest.fixture
def project(smoke):
    return smoke[0]


def test_the_run_prints_the_tables_and_their_paths(smoke):
    ending = smoke[1][smoke[1].rindex("Table 1.") :]
    assert "These numbers are not results" in ending
    assert "0.85 ± 0.01" in ending
    assert "results/smoke/size/table1.csv" in ending
    assert "results/smoke/most/table.csv" in ending
    assert "Open the report: results/smoke/report.html" in ending


def test_the_terminal_shows_the_status_and_the_log_keeps_each_job(smoke):
    assert re.search(r"\] \d+ of \d+ jobs done.*\n    \w+", smoke[1])
    assert "rule train:" not in smoke[1]
    assert "rule train:" in min(smoke[0].directory.glob(".snakemake/log/*")).read_text()


@pytest.mark.parametrize(
    ("path", "columns", "rows"),
    [
        ("size/table1.csv", "setting,test_set,mean,sd,n_seeds,published_mean,published_sd", 2 * 3),
        ("size/controls.csv", "rule,test_set,accuracy", 5 * 5),
        ("size/models.csv", "model,setting,test_set,mean,sd,n_seeds", 5 * 5),
        ("most/table.csv", "training_set,layout,control,ratio,accuracy,published", 3 * 3 * 4),
        (
            "most/models.csv",
            "model,training_set,contrast,layout,control,ratio,mean,sd,n_seeds",
            3 * 3 * 45,
        ),
    ],
)
def test_tables_have_their_documented_columns(project, path, columns, rows):
    table = project.read_table(f"smoke/{path}")
    assert ",".join(table).startswith(columns)
    assert len(table) == rows
    assert set(table["preset"]) == {"smoke"}


def test_table1_is_the_accuracy_of_the_saved_predictions(project):
    predictions = project.read_table("smoke/size/runs/film/H/seed0/predictions/unseen.csv")
    assert {"item", "scene", "sentence", "adjective", "noun", "answer", "probability"} < set(
        predictions
    )
    assert set(predictions["adjective"] + " " + predictions["noun"]) == {
        "small circle",
        "small rectangle",
        "big square",
        "big triangle",
    }
    cell = project.read_table("smoke/size/table1.csv").query(
        "setting == 'H' and test_set == 'unseen'"
    )
    assert cell["mean"].item() == pytest.approx(
        ((predictions["probability"] > 0.5) == predictions["answer"]).mean()
    )
    assert cell["published_mean"].item() == 0.75


def test_every_table_of_accuracies_has_item_counts_and_intervals(project):
    paths = [
        *project.directory.glob("results/smoke/*/*.csv"),
        *project.directory.glob("results/smoke/*/figures/*.csv"),
    ]
    tables = [table for table in map(pd.read_csv, paths) if {"mean", "accuracy"} & set(table)]
    assert len(tables) > 15
    for table in tables:
        accuracy = table["mean" if "mean" in table else "accuracy"]
        assert accuracy.between(table["low"], table["high"]).all()
        assert table["items"].min() > 0
        assert set(table["interval_over"]) == {"items alone"}


def test_one_seed_gives_no_sd(project):
    for suffix in ("csv", "md", "tex"):
        text = (project.directory / f"results/smoke/size/table1.{suffix}").read_text()
        assert "nan" not in text.lower()
    assert project.read_table("smoke/size/table1.csv")["sd"].isna().all()


def test_each_figure_comes_as_pdf_png_and_csv(project):
    names = {
        "size": "figure1 figure2 figure3 figure4 figure5 compositional distance models attention",
        "most": "training quantifiers ratios stimuli",
    }
    for study, figures in names.items():
        actual = {path.name for path in project.directory.glob(f"results/smoke/{study}/figures/*")}
        assert actual == {
            f"{name}.{suffix}" for name in figures.split() for suffix in ("pdf", "png", "csv")
        }


def test_a_run_records_how_it_was_made(project):
    record = json.loads((project.directory / RUN / "run.json").read_text())
    backbone = (project.directory / "results/cache/backbones/resnet18.safetensors").read_bytes()
    assert record["features"][0]["backbone_sha256"] == hashlib.sha256(backbone).hexdigest()
    assert (record["seed"], record["data_seed"], record["swap_seed"]) == (0, 0, 0)
    assert record["hardware"]["precision"] in ("float32", "bfloat16")
    assert record["format_version"] == 1
    assert record["versions"]["torch"].startswith("2.")
    assert load_config([project.directory / "results/smoke/config.yaml"]) == load_config(
        overrides=SMOKE
    )


def test_generated_data_passes_the_audit(project):
    report = json.loads(
        run_cli("audit", project.directory / "results/cache/pools", "--json").stdout
    )
    assert len(report["splits"]) > 15
    assert all(split["wrong_labels"] == [] for split in report["splits"])
    assert report["shared_scenes"] == []
