# Load the experiment, and define the helpers that rules use.

import os
import shlex
import sys
from functools import reduce
from pathlib import Path

from bigmost.base.errors import InputError, exit_on_input_error
from bigmost.locations import DEPARTURES, PACKAGE
from bigmost.experiment import preflight
from bigmost.experiment.adoption import adopt_run
from bigmost.experiment.changes import describe_preset, list_changed_keys
from bigmost.experiment.experiment import match_any, plan_experiment
from bigmost.experiment.headlines import print_results
from bigmost.experiment.machine import Machine
from bigmost.runtime.console import show_status
from bigmost.runtime.job import COMMAND_VARIABLE
from bigmost.runtime.status import Status, Task
from bigmost.specs import paths
from bigmost.specs.runs import list_predictions

with exit_on_input_error():
    EXPERIMENT = plan_experiment(*get_config_layers())
    if IS_MAIN_PROCESS:
        EXPERIMENT.check_generators()
        for published_run in EXPERIMENT.runs:
            adopt_run(published_run)

CONFIG = EXPERIMENT.config
PRESET_NOTE = describe_preset(CONFIG)
MACHINE = Machine(CONFIG, on_cluster=is_cluster_run())
MACHINE.prepare_environment()
if IS_MAIN_PROCESS:
    os.environ[COMMAND_VARIABLE] = shlex.join(["snakemake", *sys.argv[1:]])
if IS_MAIN_PROCESS and not MACHINE.on_cluster:
    limit_resources(MACHINE.get_limits())


pathvars:
    experiment=EXPERIMENT.directory,


wildcard_constraints:
    **dict.fromkeys(["study", "model", "setting", "pool", "variant", "encoder", "images"], "[^/]+"),
    **dict.fromkeys(["system", "test", "hub_model"], "[^/]+"),
    **dict.fromkeys(["key", "answers_key"], "[0-9a-f]+"),
    seed=r"\d+",


def get_spec(wildcards):
    with exit_on_input_error():
        return EXPERIMENT.get_spec(wildcards)


def get_spec_value(field):
    """Return an input or params function for a dotted field of the spec that the wildcards name."""

    def get_member(parent, name):
        return parent[name] if isinstance(parent, dict) else getattr(parent, name)

    return lambda wildcards: reduce(get_member, field.split("."), get_spec(wildcards))


def match_function(wildcard, function):
    return EXPERIMENT.match_wildcard(wildcard, function=function)


def require_files(files, message):
    """Return `files`, or if there are none, an input function that exits with `message`."""

    def fail(wildcards):
        with exit_on_input_error():
            raise InputError(message)

    return files or fail


def list_published_tables(study):
    return ancient(sorted(PACKAGE.glob(f"studies/{study}/published/*.csv")))


def list_report_sources():
    patterns = "experiment/report/templates/*", "studies/*/*.html", "studies/*/study.py"
    return [DEPARTURES, *sorted(path for pattern in patterns for path in PACKAGE.glob(pattern))]


def add_to_report(path):
    """Flag a table or a figure for `snakemake --report`, under its study."""
    kind = "figures" if path.endswith(".png") else "tables"
    return report(path, category=Path(path).parts[1], subcategory=kind)


def list_figure_files(*stems):
    return [path for stem in stems for path in (f"{stem}.pdf", add_to_report(f"{stem}.png"))]


def get_figure_style(note):
    return CONFIG.figures.model_dump() | {"footer": note if CONFIG.figures.footer else ""}
