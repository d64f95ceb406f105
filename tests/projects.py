"""Run the real workflow and command line in a directory of the test's own."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import yaml

from bigmost.experiment.project import create_project
from bigmost.locations import SHIPPED

# The golden values are those of float32.
SMOKE = {"preset": "smoke", "precision": "float32"}
# The least that still trains, evaluates and tabulates.
TINY = {"preset": "smoke", "size": {"settings": ["A"], "models": ["film"]}}


def run_cli(*arguments, cwd=None):
    command = [Path(sys.executable).with_name("bigmost"), *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@dataclass
class Project:
    directory: Path
    python: str = sys.executable
    environment: dict = field(default_factory=dict)

    @classmethod
    def create(cls, directory, config):
        create_project(directory)
        return cls(directory).configure(config)

    @classmethod
    def copy_checkout(cls, directory, config):
        """Return a project with its own copy of the code, which a test may edit."""
        for name in ("src", "workflow", "config", "envs", "profiles", "docs"):
            shutil.copytree(SHIPPED / name, directory / name)
        shutil.copy(SHIPPED / "Snakefile", directory)
        (directory / "slurm").symlink_to("profiles/slurm")
        (directory / ".venv").symlink_to(sys.prefix)
        return cls.open_checkout(directory).configure(config)

    @classmethod
    def open_checkout(cls, directory):
        return cls(
            directory, str(directory / ".venv/bin/python"), {"PYTHONPATH": str(directory / "src")}
        )

    def copy_to(self, directory):
        return self.open_checkout(shutil.copytree(self.directory, directory, symlinks=True))

    def configure(self, config):
        (self.directory / "config/config.yaml").write_text(yaml.safe_dump(config))
        return self

    def start(self, *arguments, prefix=(), **options):
        cores = [] if "--profile" in arguments else ["--cores", "8"]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        return subprocess.Popen(
            [*prefix, self.python, "-m", "snakemake", *cores, *map(str, arguments)],
            cwd=self.directory,
            env=os.environ | self.environment,
            text=True,
            **options,
        )

    def run(self, *arguments, succeeds=True, prefix=()):
        process = self.start(*arguments, prefix=prefix)
        output, _ = process.communicate()
        assert (process.returncode == 0) == succeeds, output[-6000:]
        return output

    def run_expecting_error(self, *arguments):
        """Return the error message of a run that must stop before its first job."""
        before = set(self.directory.glob("results/**/*"))
        output = self.run(*arguments, succeeds=False)
        assert "Traceback" not in output, output
        assert set(self.directory.glob("results/**/*")) == before
        (message,) = re.findall(r"(?m)^error: .*", output)
        return message

    def count_scheduled_jobs(self, *arguments):
        """Count the jobs that a run would start, by rule, except for targets and the report."""
        rules = re.findall(r"(?m)^(?:local)?rule (\w+):", self.run("--dry-run", *arguments))
        return Counter(
            rule for rule in rules if rule not in ("all", "table1", "size", "most", "report")
        )

    def edit_file(self, name, old, new):
        text = (self.directory / name).read_text()
        assert old in text
        (self.directory / name).write_text(text.replace(old, new))

    def read_files(self, pattern):
        return {path: path.read_bytes() for path in self.directory.glob(pattern) if path.is_file()}

    def read_table(self, path):
        return pd.read_csv(self.directory / "results" / path, dtype={"setting": str})


def wait_until(condition, timeout):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timeout after {timeout} s"
        time.sleep(0.1)
    return result
