import logging
from types import SimpleNamespace

import pytest

from bigmost.base import progress
from bigmost.runtime.status import Status, Task


def create_task(model, work, log=None):
    return Task("train", {"study": "size", "model": model}, log, work)


def test_remaining_time_uses_durations_work_and_concurrency():
    status = Status(
        {job: create_task("film", 100) for job in range(9)} | {9: create_task("wide", 300)}
    )
    status.start_job(0, now=0)
    assert "left" not in status.format_text(60)
    status.stop_job(0, now=120, finished=True)
    status.start_job(1, now=120)
    status.start_job(2, now=120)
    # Eight jobs of two minutes and one of six, less the two minutes done, two at a time.
    assert status.format_text(180).split("] ")[1].splitlines() == [
        "1 of 10 jobs done, about 10 min left",
        "    train size film",
        "    train size film",
    ]


@pytest.fixture
def log(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, progress.log.name)
    handler = logging.FileHandler(tmp_path / "0.log")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    progress.log.addHandler(handler)
    yield handler.baseFilename
    progress.log.removeHandler(handler)
    handler.close()


def test_a_running_job_is_timed_by_its_latest_attempt_and_a_failed_one_is_not_done(
    log, monkeypatch
):
    def train_for(seconds, steps, note=""):
        monkeypatch.setattr(
            progress, "time", SimpleNamespace(monotonic=iter([55, 55 + seconds]).__next__)
        )
        tracker = progress.Progress(2001, "steps")
        tracker.update(1)  # its 55 seconds of compilation do not count
        tracker.update(1 + steps, note)

    status = Status({0: create_task("film", 100, log), 1: create_task("film", 100)})
    status.start_job(1, now=0)
    status.stop_job(1, now=1, finished=False)
    status.start_job(0, now=0)
    train_for(100, steps=1)
    assert "about 111.1 h left" in status.format_text(100)
    progress.log.debug(f"{progress.START_MARKER} train")
    assert status.format_text(60).endswith("0 of 2 jobs done\n    train size film")
    train_for(60, steps=20, note=", validation 0.700")
    assert status.format_text(60).endswith(
        "about 3.3 h left\n    train size film: 21 of 2,001 steps, 1:39:00 left, validation 0.700"
    )


def test_no_time_is_left_when_all_jobs_are_done():
    status = Status({0: create_task("film", 100)})
    status.start_job(0, now=0)
    status.stop_job(0, now=9, finished=True)
    assert status.format_text(9).endswith("1 of 1 jobs done")
