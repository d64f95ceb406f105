"""Static checks of envs/. `make test-conda` creates the environments and runs jobs in them."""

import ast
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from bigmost.locations import PACKAGE, SCRIPTS, SHIPPED
from bigmost.specs.sources import SourceCode, get_function_code
from tests.environments import ENVIRONMENTS, read_pins

PACKAGES = {
    "PIL": {"pillow"},
    "huggingface_hub": {"huggingface-hub"},
    "markdown_it": {"markdown-it-py"},
    "pandas": {"pandas", "pyarrow"},
    "yaml": {"pyyaml"},
}
RULES = [
    rule
    for path in sorted(SHIPPED.glob("workflow/**/*.smk"))
    for rule in re.split(r"(?m)^ *rule\b", path.read_text())
    if "    script:" in rule
]
DATA_FUNCTIONS = [
    name
    for path in PACKAGE.glob("studies/**/*.py")
    for name in re.findall(r'= "(bigmost\.[\w.]+:\w+)"', path.read_text())
]


def get_script_name(rule):
    return re.search(r"scripts/(\w+)\.py", rule)[1]


def list_imported_packages(rule):
    paths = [SCRIPTS / f"{get_script_name(rule)}.py"]
    paths += [get_function_code(name).path for name in re.findall(r'function="(.*)"', rule)]
    if "training" in paths[0].read_text():
        paths += PACKAGE.glob("models/*.py")
    if "match_function" in rule:
        paths += [get_function_code(name).path for name in DATA_FUNCTIONS]
    files = {file for path in paths for file in SourceCode(path).files}
    if "envs/torch.yaml" not in rule:  # its lazy imports run only when a recipe is validated
        files -= {PACKAGE / "config/backbones.py"}
    names = {"filelock", "pydantic", "snakemake"}  # imported by the job wrapper and the preamble
    for node in (node for path in files for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (
                [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            names |= {module.split(".")[0] for module in modules}
    return set().union(
        *(PACKAGES.get(n, {n}) for n in names - sys.stdlib_module_names - {"bigmost"})
    )


def test_every_script_has_a_rule():
    assert set(map(get_script_name, RULES)) == {path.stem for path in SCRIPTS.glob("*.py")}


@pytest.mark.parametrize("rule", RULES, ids=get_script_name)
def test_a_rule_has_a_log_resources_and_an_environment_with_all_its_imports(rule):
    assert "log:" in rule and "resources:" in rule
    environment = re.search(r"envs/(\w+)\.yaml", rule)[1]
    assert list_imported_packages(rule) <= read_pins(environment).keys()


@pytest.mark.parametrize("environment", ENVIRONMENTS)
def test_pinned_versions_satisfy_the_project(environment):
    pins = read_pins(environment)
    project = tomllib.loads((SHIPPED / "pyproject.toml").read_text())["project"]
    for requirement in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["pretrained"]
    ):
        assert requirement.name not in pins or pins[requirement.name] in requirement.specifier


def test_make_names_the_python_version_that_it_needs(tmp_path):
    for name in ("Makefile", "pyproject.toml", ".python-version"):
        shutil.copy(SHIPPED / name, tmp_path)
    (tmp_path / ".python-version").write_text("3.100\n")
    command = ["make", "--no-print-directory", "run", f"PYTHON={sys.executable}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (line,) = (result.stdout + result.stderr).splitlines()
    assert result.returncode and "needs Python 3.100 or later" in line
    assert not (tmp_path / ".venv").exists()
