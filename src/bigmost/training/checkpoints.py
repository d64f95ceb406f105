"""Checkpoints, from which an interrupted run resumes."""

import logging
import time
from pathlib import Path
from typing import Any

import torch

from bigmost.base.errors import InputError
from bigmost.base.files import StrPath, wrap_read_errors, write_atomically

MIN_INTERVAL_SECONDS = 5
MAX_TIME_FRACTION = 0.02
BYTES_PER_SECOND = 3e8
"""The assumed write speed, until a save has been timed."""

log = logging.getLogger(__name__)


class Checkpoint:
    def __init__(self, path: StrPath, fingerprint: str) -> None:
        """Only a checkpoint that was saved with the same `fingerprint` is loaded."""
        self.path, self.fingerprint = Path(path), fingerprint
        self.last_save = time.monotonic()
        self.seconds_to_save: float | None = None

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            with wrap_read_errors(self.path, "starting from the beginning"):
                saved = torch.load(self.path, map_location="cpu", weights_only=True)
                fingerprint, state = saved["fingerprint"], saved["state"]
        except InputError as error:
            log.warning(error)
            return None
        if fingerprint != self.fingerprint:
            log.info(f"{self.path} is from other inputs; starting from the beginning")
            return None
        return state

    def is_due(self, state_bytes: int) -> bool:
        cost = self.seconds_to_save or state_bytes / BYTES_PER_SECOND
        elapsed = time.monotonic() - self.last_save
        return elapsed >= max(MIN_INTERVAL_SECONDS, cost / MAX_TIME_FRACTION)

    def save(self, state: dict[str, Any]) -> None:
        started = time.monotonic()
        # Through a Python file, a full disk is an ordinary OSError.
        with write_atomically(self.path) as temporary_path, temporary_path.open("wb") as file:
            torch.save({"fingerprint": self.fingerprint, "state": state}, file)
        self.last_save = time.monotonic()
        self.seconds_to_save = self.last_save - started
