"""Sweeps over config keys."""

import pytest
from PIL import Image

from bigmost.base.errors import InputError
from bigmost.experiment.experiment import plan_experiment
from bigmost.locations import SHIPPED
from tests.projects import SMOKE

SIZE = {"settings": ["H"], "models": ["film"]}
RATE = "size.training.learning_rate"


def test_a_sweep_shares_runs_and_data_and_scores_as_models_csv_does(smoke_copy):
    project = smoke_copy
    config = SMOKE | {"studies": ["size"], "size": SIZE, "sweep": {RATE: [4.5e-3, 1e-5]}}
    expected = project.read_table("smoke/size/models.csv").query(
        "model == 'film' and setting == 'H'"
    )
    project.configure(config | {"figures": {"width": 4, "dpi": 100, "footer": False}})
    output = project.run("report", "--verbose")
    assert (output.count("rule train:"), output.count("rule features:")) == (1, 0)

    sweep = project.read_table("smoke/sweep.csv")
    shared, other = (sweep[sweep[RATE] == rate] for rate in (4.5e-3, 1e-5))
    assert shared[expected.columns].to_csv(index=False) == expected.to_csv(index=False)
    assert other["mean"].tolist() != shared["mean"].tolist()
    assert sweep["validation_accuracy"].between(0.3, 0.8).all()
    assert Image.open(project.directory / "results/smoke/sweep.png").width == 400
    report = (project.directory / "results/smoke/report.html").read_text()
    assert 'id="sweep"' in report and "the top 29 %" in report

    recorded = plan_experiment([project.directory / "results/smoke/config.yaml"], {})
    rates = [point.study.runs[0].run.recipe.training.learning_rate for point in recorded.sweep]
    assert rates == [4.5e-3, 1e-5]


def test_every_combination_is_a_point_and_equal_data_has_one_spec():
    sweep = {RATE: [1e-3, 1e-2], "size.datasets.8K.train": [2000, 4000]}
    plan = plan_experiment([], {"studies": "size", "seeds": 0, "size": SIZE, "sweep": sweep})
    runs = [point.study.runs[0].run for point in plan.sweep]
    assert len({run.key for run in runs}) == 4
    assert sorted({run.train.pool.key: run.train.pool.scene_count for run in runs}.values()) == [
        2000,
        4000,
    ]
    assert len({run.validation.features[0] for run in runs}) == 1


def test_a_search_is_a_sweep_with_one_seed_and_no_tests():
    search = {"settings": "H", "learning_rate": [1e-3, 1e-2], "dropout": 0.5}
    runs = plan_experiment([], {"size.search": search}).studies["size"].search_runs
    assert [(each.run.model, each.answers.tests) for each in runs] == [
        (f"search-{rate}-0.5-{norm}", {}) for rate in (0.001, 0.01) for norm in ("off", "on")
    ]
    assert {each.run.recipe.training.overfit_limit for each in runs} == {0.3}


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"size.training.learning_rat": [1]}, "did you mean 'learning_rate'"),
        ({RATE: [0.1, 7]}, f"sweep, at {RATE}: 7: .*less than or equal to 1"),
        ({RATE: [0.1, 0.1]}, "twice"),
        ({RATE: []}, "at least 1 item"),
        ({RATE: 0.1}, "valid list"),
        ({"preset": ["paper"]}, "cannot vary preset"),
        ({"own.training.epochs": [1]}, "`studies` does not list own"),
        ({"data_seed": [*range(20)], "size.swap_seed": [*range(20)]}, "400 combinations"),
    ],
)
def test_a_bad_sweep_is_refused(sweep, message):
    with pytest.raises(InputError, match=message):
        plan_experiment([], {"sweep": sweep})


def test_each_point_of_a_sweep_is_checked_against_the_selected_studies():
    items = str(SHIPPED / "config/examples/own-images/items.csv")
    settings = {"studies": ["own"], "own.items": items, "sweep": {"own.items": [items, None]}}
    with pytest.raises(InputError, match=r"own\.items must name a CSV file"):
        plan_experiment([], settings)
