"""Finds the columns of ids and of classes in a job's DataFrames, by asking `ballast inspect`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

import pandas as pd

from . import binary
from .binary import BallastError
from .job import Job

# The flags that name columns of the nodes, and the others without which the nodes may not be readable.
_COLUMN_FLAGS = ("id", "label", "split", "graph", "time", "ignore", "numeric", "categorical", "counts", "text", "link")
_OTHER_FLAGS = ("decimal", "date_order", "unlabelled", "same_class", "add_missing_nodes", "max_memory")

_LABEL, _SPLIT = "stand-in label", "stand-in split"


def columns(work: Job, reading: Mapping[str, Any]) -> tuple[pd.Series | None, pd.Series | None]:
    """Returns the ids and the labels, or None for those that are in no DataFrame. reading has the flags that a model remembers."""
    tables = {work.options[name]: work.frames[name] for name in ("nodes", "labels") if name in work.frames}
    if not tables:
        return None, None
    known = {**reading, "graph": reading.get("example"), **work.options}
    options = _options(known, {_plain(name) for frame in tables.values() for name in [*frame.columns, *frame.index.names]})
    if options["label"] or not known.get("label"):
        try:
            found = _inspect(work, tables, options)
            return found.get("id"), found.get("label")
        except BallastError as error:
            if error.status != 1:
                raise
    frame = next(iter(tables.values()))
    ignored = options["ignore"] + options["label"] + options["split"]
    options.update(label=_LABEL, split=_SPLIT, ignore=ignored, unlabelled=None, same_class=None)
    return _inspect(work, {work.write("ids", _with_two_classes(frame)): frame}, options).get("id"), None


def _with_two_classes(frame: pd.DataFrame) -> pd.DataFrame:
    """Returns a table with the same column of ids that inspect accepts. It asks for two classes, which data to predict may lack."""
    if len(frame) == 1:  # no column repeats a value, so only the headings matter
        index = pd.MultiIndex.from_arrays([[0, 1]] * frame.index.nlevels, names=frame.index.names)
        frame = pd.DataFrame(dict.fromkeys(frame.columns, [0, 1]), index)
    return frame.assign(**{_LABEL: pd.RangeIndex(len(frame)) % 2, _SPLIT: "train"})


def _options(known: Mapping[str, Any], present: set[str]) -> dict[str, Any]:
    """Returns the flags for inspect, without the columns that are not present."""
    options: dict[str, Any] = {flag: known.get(flag) for flag in _OTHER_FLAGS}
    for flag in _COLUMN_FLAGS:
        named: Any = known.get(flag)
        names = named if pd.api.types.is_list_like(named) else [named]
        options[flag] = [name for name in names if name is not None and _plain(name) in present]
    options["ignore"] += options.pop("link")  # their aggregates take time, and are not needed
    return options


def _inspect(work: Job, tables: Mapping[Any, pd.DataFrame], options: Mapping[str, Any]) -> dict[str, pd.Series | None]:
    """Returns the column of each role. tables has the nodes, and then any labels, by their paths."""
    words = binary.flags({**options, **dict(zip(("nodes", "labels"), tables, strict=False))})
    report = json.loads(binary.run("inspect", "--json", "--quiet", *words, scratch=work.folder, warn=False))
    read = {file["path"]: file["columns"] for file in report["files"]}
    found: dict[str, pd.Series | None] = {}
    for path, frame in tables.items():
        for column in read[str(path)]:
            if column["role"] in ("id", "label"):
                found.setdefault(column["role"], _column(frame, column["name"]))
    return found


def _plain(name: object) -> str:
    """The command ignores letter case, spaces and the like in a column's name."""
    return "".join(letter for letter in str(name).lower() if letter.isalnum())


def _column(frame: pd.DataFrame, name: str) -> pd.Series | None:
    """Returns the column or the level of the index that has the name. The index alone may have none."""
    for heading in frame.columns:
        if heading.strip() == name:
            return frame[heading]
    for level, heading in enumerate(frame.index.names):
        if name in ((f"__index_level_{level}__", "") if heading is None else (str(heading).strip(),)):
            return pd.Series(frame.index.get_level_values(level).array, frame.index)
    return None
