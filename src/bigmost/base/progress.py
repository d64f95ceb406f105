"""Write progress lines to a job's log, and parse the latest one for the status display."""

import logging
import os
import re
import time
from datetime import timedelta
from pathlib import Path

LOG_INTERVAL_SECONDS = 10
START_MARKER = "starting"
"""Logged at the start of each attempt at a job. All attempts append to one log."""
TAIL_BYTES = 8192
PROGRESS_PATTERN = re.compile(r"[\d,]+ of [\d,]+ \w+, (?:(\d+) days?, )?(\d+):(\d+):(\d+) left.*")

log = logging.getLogger(__name__)


class Progress:
    def __init__(self, total: int, unit: str) -> None:
        self.total, self.unit = total, unit
        self.done_at_start = 0
        self.started: float | None = None
        self.last_logged = 0.0

    def update(self, done: int, note: str = "") -> None:
        now = time.monotonic()
        if self.started is None:  # the first unit can include a minute of compilation
            self.done_at_start, self.started, self.last_logged = done, now, now
        if now - self.last_logged < LOG_INTERVAL_SECONDS:
            return
        self.last_logged = now
        remaining_seconds = (now - self.started) * (self.total - done) / (done - self.done_at_start)
        time_left = timedelta(seconds=round(remaining_seconds))
        log.debug(f"{done:,} of {self.total:,} {self.unit}, {time_left} left{note}")


def read_latest_progress(log_path: Path) -> tuple[str, int] | None:
    """Return the running attempt's last line of progress, and the seconds that it has left."""
    if not log_path.is_file():
        return None
    with log_path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
        tail = file.read().decode(errors="ignore")
    if not (lines := list(PROGRESS_PATTERN.finditer(tail.rpartition(f" {START_MARKER} ")[2]))):
        return None
    days, hours, minutes, seconds = (int(part or 0) for part in lines[-1].groups())
    return lines[-1][0], ((days * 24 + hours) * 60 + minutes) * 60 + seconds
