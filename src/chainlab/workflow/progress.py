"""What a person sees of a run: a bar in a terminal, few lines in a log, failures and the end."""

import collections
import csv
import logging
import sys
import textwrap
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from rich import progress
from rich.console import Console

_STEPS_IN_A_LOG = 10
_WIDEST = 500


def cause_in(log: Path) -> str:
    """The end of a failed job's log, from where it says why."""
    text = log.read_text("utf-8", "replace") if log.is_file() else ""
    _, found, cause = text.rpartition("\nError: ")
    return cause.strip() if found else "It left no cause: it may have been killed, or cancelled."


class Display(logging.Handler):
    """Takes the place of Snakemake's own output, which still goes to its log file."""

    def __init__(self) -> None:
        super().__init__()
        self._console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
        hidden = not self._console.is_terminal
        self._bar = progress.Progress(
            "Jobs",
            *columns,
            console=self._console,
            transient=True,
            disable=hidden,
            refresh_per_second=2,
        )
        self._task = self._bar.add_task("", total=None)
        self._begun, self._step, self._failed = time.monotonic(), 0, False

    def emit(self, record: logging.LogRecord) -> None:
        facts: dict[str, Any] = vars(record)
        event, message = str(facts.get("event", "")), str(record.msg)
        if event == "run_info":
            self._console.print(f"{facts['stats']['total']} jobs to run.")
            self._bar.update(self._task, total=facts["stats"]["total"])
            self._bar.start()
        elif event == "progress":
            self._advance(facts["done"], facts["total"])
        elif event == "job_error":
            self._fail(facts)
        elif message.startswith("Trying to restart"):
            self._failed = False
            self._console.print("Trying again.")
        elif message.startswith(("Nothing to be done", "Unlocked", "Creating conda", "Report ")):
            self._console.print(message)
        elif record.levelno >= logging.WARNING and not self._adds_nothing(event, message):
            self._console.print(message.strip())

    def _adds_nothing(self, event: str, message: str) -> bool:
        """A failed job brings several messages that say no more than its log."""
        return self._failed or event == "group_error" or "returned non-zero exit status" in message

    def _advance(self, done: int, total: int) -> None:
        self._bar.update(self._task, completed=done, total=total)
        if done >= total:
            self._bar.stop()
        step = _STEPS_IN_A_LOG * done // total
        if self._bar.disable and step > self._step:
            minutes, seconds = divmod(round(time.monotonic() - self._begun), 60)
            self._console.print(f"{done} of {total} jobs done after {minutes}:{seconds:02}.")
        self._step = max(step, self._step)

    def _fail(self, job: Mapping[str, Any]) -> None:
        self._failed = True
        self._console.print(f"Error in the rule {job['rule_name']}:", style="red")
        # Snakemake may put a remark after a log's name.
        logs = [Path(str(name).partition(" (")[0]) for name in job["log"]]
        lines = [*map(cause_in, logs[:1]), *(f"Log: {log}" for log in logs)]
        self._console.print(textwrap.indent("\n".join(lines), "  "))

    def close(self) -> None:
        self._bar.stop()
        super().close()


class _Shortened(logging.Formatter):
    """Snakemake's own output, less the thousands of characters that list a job's settings."""

    def __init__(self, whole: logging.Formatter) -> None:
        super().__init__()
        self._whole = whole

    def format(self, record: logging.LogRecord) -> str:
        lines = self._whole.format(record).split("\n")
        return "\n".join(f"{s[:_WIDEST]} ..." if len(s) > _WIDEST else s for s in lines)


def show(logger: logging.Logger, dry_run: bool) -> None:
    """Make Snakemake's `logger` speak briefly. A dry run keeps its list of jobs and reasons."""
    for handler in [h for h in logger.handlers if h.name == "DefaultStreamHandler"]:
        if dry_run and handler.formatter:
            handler.setFormatter(_Shortened(handler.formatter))
        else:
            logger.removeHandler(handler)
            logger.addHandler(Display())


def conclude(
    results: Path, config: Mapping[str, Any], gaps: Mapping[str, str], failed: bool = False
) -> None:
    """End a run with the verdicts and the report's path, or say that the report is out of date."""
    page, recorded = results / "report.html", results / "config.yaml"
    if not (page.exists() and recorded.exists()):
        return
    behind = [*results.glob("summaries/**/*.parquet"), *results.glob("figures/*/*")]
    behind += results.glob("sweeps/*/*")
    newest = max((file.stat().st_mtime for file in behind), default=0)
    if (
        failed
        or yaml.load(recorded.read_bytes(), yaml.CSafeLoader) != config
        or newest > page.stat().st_mtime
    ):
        lines = [
            f"{page} is out of date: it shows an earlier run, whose settings are in {recorded}."
        ]
    else:
        with (results / "claims.csv").open(encoding="utf-8", newline="") as file:
            verdicts = collections.Counter(row["verdict"] for row in csv.DictReader(file))
        counts = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
        lines = [f"Claims: {counts}."] if verdicts else []
        lines += [f"Left out, as they could not be downloaded: {', '.join(gaps)}."] if gaps else []
        lines.append(f"Report: {page.absolute()}")
    print(*lines, sep="\n", file=sys.stderr)
