"""What the terminal shows of a run, from the events that Snakemake logs. Its log file has all."""

import logging
import re
import sys
import threading
import time
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from searchfit.pipeline.jobs import FAILURE
from searchfit.pipeline.records import summary

_ON_EACH_JOB = ("workflow_started", "job_info", "job_error")
_COUNT = re.compile(r"[\d,]+ of [\d,]+ [a-z ]+")
_MOST_JOBS_SHOWN = 2
# Jobs differ too much in length for an estimate of the time that is left.
_BAR = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}{postfix}]"


class Progress(logging.Filter):
    """For the terminal's handler: a progress bar in place of the account of each job.

    A long job can print lines such as "320 of 1,040 images", the last of which follows the bar.
    """

    def __init__(self) -> None:
        super().__init__()
        self.bar: tqdm | None = None
        self.least_level = logging.NOTSET
        self._logs: dict[int, Path] = {}
        self._checkpoints: set[int] = set()
        self._knows_total = True
        self._stopped = threading.Event()

    def start(self) -> None:
        interval = 0.2 if sys.stderr.isatty() else 10
        self.bar = tqdm(desc="Jobs", bar_format=_BAR, mininterval=interval, miniters=1)
        self.least_level = logging.WARNING
        threading.Thread(
            target=self._follow, args=[self.bar, max(interval, 1)], daemon=True
        ).start()

    def _follow(self, bar: tqdm, interval: float) -> None:
        while not self._stopped.wait(interval):
            bar.set_postfix_str(self.counts())

    def counts(self) -> str:
        latest = filter(None, map(_last_count, list(self._logs.values())))
        return "; ".join(islice(latest, _MOST_JOBS_SHOWN))

    def stop(self) -> None:
        self._stopped.set()
        if self.bar is not None:
            self.bar.set_postfix_str("", refresh=False)
            self.bar.close()
        self.least_level = logging.CRITICAL

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        self._note_job(fields)
        if fields.get("event") in _ON_EACH_JOB:
            return False
        if self.bar is None:
            return True
        if fields.get("event") == "progress":
            self.bar.total = fields["total"] if self._knows_total else None
            self.bar.update(fields["done"] - self.bar.n)
        # A script's exit status, of which `Failures` says more.
        if record.levelno < self.least_level or fields.get("exception") == "RuleException":
            return False
        self.bar.clear()
        return True

    def _note_job(self, fields: dict) -> None:
        if fields.get("event") == "job_info":
            if fields["log"]:
                self._logs[fields["jobid"]] = Path(fields["log"][0])
            if fields.get("is_checkpoint"):
                self._checkpoints.add(fields["jobid"])
        elif fields.get("event") == "job_error":
            self._logs.pop(fields["jobid"], None)
        elif fields.get("event") == "job_finished":
            self._logs.pop(fields["job_id"], None)
            # Snakemake counts the jobs that a checkpoint adds only when the next job ends.
            self._knows_total = fields["job_id"] not in self._checkpoints


def _last_count(log: Path) -> str:
    try:
        lines = log.read_text("utf-8", "replace").splitlines()
    except OSError:
        return ""
    count = next(filter(_COUNT.fullmatch, reversed(lines)), "")
    return count and f"{log.parent.name}/{log.stem}: {count}"


class Failures(logging.Handler):
    """Keeps why each job failed, unless a later attempt succeeds."""

    def __init__(self) -> None:
        super().__init__()
        self.started = time.time()
        self.errors: dict[int, dict] = {}

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        if fields.get("event") == "job_error":
            self.errors[fields["jobid"]] = fields
        elif fields.get("event") == "job_finished":
            self.errors.pop(fields["job_id"], None)

    def __str__(self) -> str:
        return summary(FAILURE + self._cause(error) for error in self.errors.values())

    def _is_of_this_run(self, log: Path) -> bool:
        return log.is_file() and log.stat().st_mtime >= self.started

    def _cause(self, error: dict) -> str:
        """The job's own last words; or else the scheduler's, as for a job that it refused."""
        logs = [log for log in map(Path, error["log"]) if self._is_of_this_run(log)]
        for log in logs:
            words = log.read_text("utf-8", "replace").partition(FAILURE)[2]
            if words:
                return words.rstrip()
        cause = error["rule_msg"] or "It was not started, crashed or was killed."
        where = "".join(f"\nSee {log}" for log in logs)
        return f"A job of the rule {error['rule_name']} failed. {cause.strip()}{where}"
