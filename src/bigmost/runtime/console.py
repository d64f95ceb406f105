"""Print the status instead of Snakemake's per-job messages, which remain in its log file."""

import logging
import sys
import threading
import time

from bigmost.runtime.status import Status

UPDATE_INTERVAL_SECONDS = 20
HIDDEN_EVENTS = ("job_info", "job_started", "job_finished", "progress")


def show_status(status: Status, logger: logging.Logger) -> None:
    lock = threading.Lock()

    def handle_record(record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        job = getattr(record, "jobid", getattr(record, "job_id", -1))
        with lock:
            if job in status.tasks and event == "job_info":
                status.start_job(job, record.created)
            elif job in status.tasks and event in ("job_finished", "job_error"):
                status.stop_job(job, record.created, finished=event == "job_finished")
        is_noise = str(record.msg).strip() in ("", "Select jobs to execute...")
        return event not in HIDDEN_EVENTS and not is_noise

    def print_periodically() -> None:
        while True:
            time.sleep(UPDATE_INTERVAL_SECONDS)
            with lock:
                print(status.format_text(time.time()), file=sys.stderr, flush=True)

    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(handle_record)
            threading.Thread(target=print_periodically, daemon=True).start()
