"""Format the progress of a workflow run, with an estimate of the remaining time."""

import statistics
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bigmost.base.progress import read_latest_progress

MAX_LISTED_JOBS = 8
DEFAULT_JOB_SECONDS = 3
"""The assumed duration of a job with no `work`, until its rule has been timed."""


@dataclass(frozen=True)
class Task:
    rule: str
    wildcards: Mapping[str, str]
    log: str | None = None
    work: float | None = None
    """Within one rule, a job's duration is about proportional to this."""

    @property
    def kind(self) -> tuple[str | None, ...]:
        return self.rule, *map(self.wildcards.get, ("study", "model", "encoder"))


class Status:
    def __init__(self, tasks: Mapping[int, Task]) -> None:
        self.tasks = tasks
        self.started: dict[int, float] = {}
        self.durations: dict[int, float] = {}

    def start_job(self, job: int, now: float) -> None:
        self.started[job] = now

    def stop_job(self, job: int, now: float, finished: bool) -> None:
        if (started := self.started.pop(job, None)) is not None and finished:
            self.durations[job] = now - started

    def format_text(self, now: float) -> str:
        progress_lines = {
            job: read_latest_progress(Path(self.tasks[job].log or "")) for job in self.started
        }
        seconds = self._estimate_remaining_seconds(
            now, {job: note[1] for job, note in progress_lines.items() if note}
        )
        time_left = f", about {_format_duration(seconds)} left" if seconds else ""
        clock = time.strftime("%H:%M:%S", time.localtime(now))
        lines = [f"[{clock}] {len(self.durations)} of {len(self.tasks)} jobs done{time_left}"]
        for job, note in list(progress_lines.items())[:MAX_LISTED_JOBS]:
            label = format_job_label(self.tasks[job].rule, self.tasks[job].wildcards)
            lines.append(f"    {label}: {note[0]}" if note else f"    {label}")
        if len(progress_lines) > MAX_LISTED_JOBS:
            lines.append(f"    and {len(progress_lines) - MAX_LISTED_JOBS} more")
        return "\n".join(lines)

    def _estimate_remaining_seconds(
        self, now: float, remaining_seconds: Mapping[int, int]
    ) -> float | None:
        """Extrapolate from similar jobs, or return None if a rule with `work` is untimed."""
        durations = self.durations | {
            job: now - self.started[job] + time_left for job, time_left in remaining_seconds.items()
        }
        rates: dict[object, list[tuple[float, float]]] = {}
        for job, duration in durations.items():
            for key in (self.tasks[job].kind, self.tasks[job].rule):
                rates.setdefault(key, []).append((duration, self.tasks[job].work or 1))
        mean_rates = {
            key: statistics.fmean(s for s, _ in pairs) / statistics.fmean(w for _, w in pairs)
            for key, pairs in rates.items()
        }
        remaining = [0.0]
        for job, task in self.tasks.items():
            rate = mean_rates.get(task.kind, mean_rates.get(task.rule))
            if rate is None and task.work:
                return None
            if job not in self.durations:
                total_seconds = durations.get(job, (rate or DEFAULT_JOB_SECONDS) * (task.work or 1))
                remaining.append(max(0, total_seconds - (now - self.started.get(job, now))))
        return max(*remaining, sum(remaining) / max(1, len(self.started)))


def format_job_label(rule: str, wildcards: Mapping[str, str]) -> str:
    values = [value for name, value in wildcards.items() if not name.endswith("key")]
    return " ".join([rule, *values])


def _format_duration(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} min" if minutes < 120 else f"{minutes / 60:.1f} h"
