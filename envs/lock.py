"""Solve each environment with micromamba, and write the lock file that Snakemake prefers to it."""

import json
import os
import subprocess
from pathlib import Path

PLATFORM = "linux-64"
# An old C library, so that the locked builds also run on old clusters.
HOST = {"CONDA_OVERRIDE_GLIBC": "2.28"}

for env in sorted(Path(__file__).parent.glob("*.yaml")):
    solve = ["micromamba", "create", "--name", "lock", "--file", env, "--platform", PLATFORM]
    solution = subprocess.check_output([*solve, "--dry-run", "--json"], env=os.environ | HOST)
    packages = json.loads(solution)["actions"]["LINK"]
    lines = sorted("conda-forge::{name}={version}={build_string}\n".format(**p) for p in packages)
    env.with_suffix(f".{PLATFORM}.pin.txt").write_text("".join(lines))
