"""A stream of rows, and the ledger that certifies it."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from . import binary, values
from .binary import BallastError
from .job import Job
from .report import Report

_ALARM = 3  # the exit status when a ledger without a hold misses its rate


def run(work: Job, model: str, ledger: str | os.PathLike[str]) -> dict[str, Any]:
    """Does one run, and returns its JSON object. An alarm is a warning, since the actions are needed all the same."""
    try:
        return work.ask("stream", model, f"--ledger={os.path.expanduser(ledger)}")
    except BallastError as error:
        if error.status != _ALARM or error.result is None:
            raise
        binary.warn_caller(str(error))
        return error.result


def actions(result: dict[str, Any], ids: pd.Series | None, labels: pd.Series | None) -> pd.DataFrame:
    """Returns a run's actions as a table, with the rest of the result in attrs["status"]."""
    table = pd.DataFrame(result.pop("actions"), columns=["id", "action", "predicted"])
    if len(table):
        table["id"] = values.restore(table["id"], ids)
    predicted = table["predicted"].dropna()
    if len(predicted):
        table["predicted"] = values.restore(predicted, labels).convert_dtypes()  # so that a gap makes no whole number a float
    values.restore_json(result, {"positive"}, labels)
    table.attrs["status"] = result
    return table


def report_ledger(ledger: str | os.PathLike[str], *, title: str | None = None) -> Report:
    """Returns a page that draws a ledger: its bound, the share accepted and the checks over time."""
    with tempfile.TemporaryDirectory(prefix="ballast-") as folder:
        page = Path(folder, "report.html")
        flags = binary.flags({"output": page, "title": title, "quiet": True})
        binary.run("report", *flags, "--", os.path.expanduser(ledger), scratch=Path(folder))
        return Report(page.read_bytes().decode())
