"""The commands that users type."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import yaml

from benchmarks.timing import Row, measure_seconds

BIN = Path(sys.executable).parent
SMOKE = "--cores 8 --config preset=smoke"
SIZE = "results/smoke/size"
LARGE_SWEEP = {
    "studies": ["size"],
    "size": {"models": ["film"], "settings": ["A", "H"]},
    "sweep": {"data_seed": list(range(1, 9)), "size.training.epochs": list(range(10, 18))},
}
COMMANDS = [
    ("help", "bigmost --help", 5),
    ("init", "bigmost init .", 1),
    ("dry-run-compact", "snakemake --dry-run", 3),
    (
        "dry-run-30-seeds",
        f"snakemake --dry-run --config seeds={str(list(range(30))).replace(' ', '')}",
        1,
    ),
    ("dry-run-sweep-4", "snakemake --dry-run sweep --configfile config/examples/sweep.yaml", 1),
    ("dry-run-sweep-64", "snakemake --dry-run sweep --configfile sweep-64.yaml", 1),
    ("dry-run-timm", "snakemake --dry-run --configfile config/examples/dinov2.yaml", 1),
    ("run-smoke", f"snakemake {SMOKE}", 1),
    ("no-op-smoke", f"snakemake {SMOKE}", 3),
    ("export-smoke", f"snakemake stimuli {SMOKE}", 1),
    ("ask", f"bigmost ask {SIZE}/runs/film/H/seed0 {SIZE}/stimuli/seen-0.png circle", 3),
    ("score", f"bigmost score {SIZE}/stimuli.csv answers.csv", 3),
    ("audit-smoke", "bigmost audit results/cache/pools", 1),
]


def time_commands(directory: Path) -> Iterator[Row]:
    (directory / "sweep-64.yaml").write_text(yaml.safe_dump(LARGE_SWEEP))
    for stage, line, repeats in COMMANDS:
        if stage == "score":
            items = pd.read_csv(directory / SIZE / "stimuli.csv")
            items.assign(prediction="yes").to_csv(directory / "answers.csv", index=False)
        program, *arguments = line.split()
        run = partial(
            subprocess.run,
            [BIN / program, *arguments],
            cwd=directory,
            check=True,
            capture_output=True,
        )
        yield Row(stage, "cpu", measure_seconds(run, repeats))
