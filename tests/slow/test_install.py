import subprocess

import pytest

from tests.projects import TINY

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_bigmost_builds_table1_outside_the_checkout(install, source):
    project = install(source).configure(TINY)
    where = [project.python, "-c", "from bigmost.locations import WORKFLOW; print(WORKFLOW)"]
    assert "site-packages/bigmost/shipped" in subprocess.check_output(
        where, cwd=project.directory, text=True
    )
    project.run()
    assert len(project.read_table("smoke/size/table1.csv")) == 3
