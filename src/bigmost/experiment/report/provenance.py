"""Software versions and run times, for the report."""

import os
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from bigmost.locations import VERSION, get_commit
from bigmost.runtime.job import COMMAND_VARIABLE


def describe_build() -> dict[str, str | None]:
    return {
        "command": os.environ.get(COMMAND_VARIABLE),
        "date": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        "version": VERSION,
        "commit": get_commit(),
    }


def summarise_training_times(records: pd.DataFrame) -> pd.DataFrame:
    hardware = pd.DataFrame(records["hardware"].tolist())
    runs = records.assign(**hardware).groupby(["study", "model", *hardware], sort=False)
    table = runs.agg(
        runs=("seed", "size"), parameters=("parameters", "max"), seconds_each=("seconds", "mean")
    )
    return table.round().astype(int).reset_index()


def summarise_stage_times(benchmarks: Path) -> pd.DataFrame:
    """Sum the benchmark times by stage. Results reused from other experiments have none."""
    rows = [
        (path.relative_to(benchmarks).parts[0], float(path.read_text().split("\n")[1].split()[0]))
        for path in sorted(benchmarks.rglob("*.tsv"))
    ]
    stages = pd.DataFrame(rows, columns=["stage", "seconds"]).groupby("stage")["seconds"]
    return stages.agg(jobs="size", seconds="sum").round().astype(int).reset_index()


def list_versions(records: pd.DataFrame) -> list[str]:
    software = {f"{name} {each}" for run in records["versions"] for name, each in run.items()}
    backbones = {
        f"{shard['backbone']} with SHA-256 {shard['backbone_sha256']}"
        for shards in records["features"]
        for shard in shards
        if shard.get("backbone")
    }
    commits = {
        f"commit {commit}" for commit in records.get("commit", []) if isinstance(commit, str)
    }
    return sorted(software) + sorted(commits) + sorted(backbones)
