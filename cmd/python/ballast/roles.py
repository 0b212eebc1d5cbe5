"""Finds the columns that the command took for ids and for classes, in a job's DataFrames."""

from __future__ import annotations

import json

import pandas as pd

from .job import Job


def columns(work: Job) -> tuple[pd.Series | None, pd.Series | None]:
    """Returns the ids and the labels that the job's last command read, or None for those that are in no DataFrame.

    The ids have the index of the nodes. If those are no DataFrame, the ids are another table's, and only their type counts.
    """
    roles = {file["path"]: file["columns"] for file in json.loads(work.columns.read_bytes())}
    found: dict[str, pd.Series | None] = {}
    for name in ("nodes", "labels", "features", "edges"):
        if name not in work.frames:
            continue
        frame = work.frames[name]
        for column in roles.get(str(work.options[name]), []):
            found.setdefault(column["role"], _column(frame, column["name"]))
        if name == "nodes" and "id" not in found:  # the command numbered the rows
            found["id"] = pd.Series(range(len(frame)), frame.index)
    return found.get("id", found.get("source")), found.get("label")


def _column(frame: pd.DataFrame, name: str) -> pd.Series | None:
    """Returns the column or the level of the index that has the name. The index alone may have none."""
    for heading in frame.columns:
        if heading.strip() == name:
            return frame[heading]
    for level, heading in enumerate(frame.index.names):
        if name in ((f"__index_level_{level}__", "") if heading is None else (str(heading).strip(),)):
            return pd.Series(frame.index.get_level_values(level).array, frame.index)
    return None
