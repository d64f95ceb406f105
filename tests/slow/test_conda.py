import json
import shutil
from importlib.metadata import distributions

import pytest
from packaging.utils import canonicalize_name

from bigmost.locations import SHIPPED
from tests.environments import ENVIRONMENTS, read_pins

pytestmark = pytest.mark.slow

INSTALLED_BY_CONDA = {"pip"}


def find_site_packages(project, environment):
    """Snakemake keeps a copy of each environment's file beside its prefix."""
    content = (SHIPPED / "envs" / f"{environment}.yaml").read_text()
    copies = project.directory.glob(".snakemake/conda/*.yaml")
    (copy,) = (path for path in copies if path.read_text() == content)
    return next(copy.with_suffix("").glob("lib/python3.??/site-packages"))


def test_the_smoke_workflow_runs_on_its_locked_environments_alone(install, conda, tiny_model):
    system = {"size.systems.tiny.model": str(tiny_model), "size.system_items": 2}
    project = install("wheel").configure({"preset": "smoke", "device": "cpu"} | system)
    project.environment = conda
    project.run("--sdm", "conda")
    assert "Nothing to be done" in project.run("--sdm", "conda")
    assert "Nothing to be done" in project.run()

    for environment in ENVIRONMENTS:
        actual = distributions(path=[str(find_site_packages(project, environment))])
        versions = {canonicalize_name(each.name): each.version for each in actual}
        pins = read_pins(environment)
        assert versions.keys() - INSTALLED_BY_CONDA == pins.keys()
        assert pins.items() <= versions.items()
    record = project.directory / "results/smoke/size/runs/film/A/seed0/run.json"
    assert json.loads(record.read_text())["versions"]["python"].startswith("3.15.")

    # The host has matplotlib too, so the job fails only if it cannot import from the host.
    shutil.rmtree(find_site_packages(project, "report") / "matplotlib")
    output = project.run("table1", "--sdm", "conda", "--forcerun", "figure2", succeeds=False)
    assert "No module named 'matplotlib'" in output
