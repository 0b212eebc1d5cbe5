"""One call of the command: its tables as Parquet in a temporary folder, and its flags."""

from __future__ import annotations

import json
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from . import binary, frames, inputs
from .binary import BallastError
from .inputs import Edges, Inputs, Nodes, Table

_TABLES = ("nodes", "edges", "features", "labels", "add_labels", "audit", "answers")
_PAIRS = 'tables takes pairs of a table and its key, as in [(orders, "customer")] or {"orders": (orders, "customer")}'
_UNWRITABLE = (ValueError, TypeError, OverflowError, pa.ArrowException)


class Job:
    """The inputs of a command, in a folder of their own."""

    def __init__(self, folder: Path, given: Inputs) -> None:
        self.folder, self.columns, self.given = folder, folder / "columns.json", given
        self.frames: dict[str, pd.DataFrame] = {}
        self.options = {keyword: value for keyword, value in given.options.items() if value is not None}
        for keyword, value in self.options.items():
            if "torch" in frames.libraries_of(value):
                self.options[keyword] = value = value.tolist()
            if keyword == "among":
                value = _population(value)
            if keyword == "tables":
                self.options[keyword] = [f"{self._stage_related(name, table)}:{key}" for name, table, key in _related(value)]
            elif keyword == "add_labels" and isinstance(value, (list, tuple)):
                self.options[keyword] = [self.stage(f"{keyword}-{number}", table) for number, table in enumerate(value, 1)]
            elif keyword in _TABLES or keyword == "among" and frames.is_frame(value):
                self.options[keyword] = self.stage(keyword, value)
        if "tables" in self.options:
            self.options["table"] = self.options.pop("tables")

    def _stage_related(self, name: str, table: object) -> str:
        """Stages a related table apart from the others, since it may have one of their names."""
        (self.folder / "tables").mkdir(exist_ok=True)
        return self.stage(f"tables/{name}", table)

    def stage(self, name: str, table: object) -> str:
        """Returns the path of a table, having written it if it is a DataFrame."""
        if isinstance(table, (str, os.PathLike)):
            return os.path.expanduser(table)
        frame, path = frames.to_pandas(name, table).rename(columns=str), self.folder / f"{name}.parquet"
        frame.attrs = {}  # pandas would store them, and they may be anything
        try:
            frame.to_parquet(path, engine="pyarrow")
        except _UNWRITABLE as error:
            raise BallastError(f"{name} cannot be written as Parquet: {_culprit(frame) or error}") from None
        self.frames[name] = frame
        return str(path)

    def ask(self, *words: str | Path) -> dict[str, Any]:
        """Runs the command with the job's flags, and returns its JSON object."""
        flags = binary.flags(self.options)
        try:
            return json.loads(binary.run(*words, *flags, "--json", scratch=self.folder, BALLAST_COLUMNS=str(self.columns)))
        except BallastError as error:
            error.result = json.loads(error.output) if error.output.endswith("\n}\n") else None
            raise


def _culprit(frame: pd.DataFrame) -> str:
    """Names the first column that Parquet cannot hold, if there is one."""
    parts = {f"column {name!r}": column.reset_index(drop=True).to_frame() for name, column in frame.items()}
    for name, part in {**parts, "the index": frame[[]]}.items():
        try:
            part.to_parquet(engine="pyarrow")
        except _UNWRITABLE:
            return f'{name} has mixed values, or a type that it lacks; drop that, or convert it with astype("string")'
    return ""


def _related(tables: Any) -> Iterator[tuple[str, Table, str]]:
    """Yields the name, the table and the key of each (table, key) in a list, or in a dictionary by name."""
    if not isinstance(tables, (Mapping, list, tuple)):
        raise TypeError(_PAIRS)
    named = tables if isinstance(tables, Mapping) else {f"table {number}": pair for number, pair in enumerate(tables, 1)}
    for name, pair in named.items():
        if not (isinstance(pair, (list, tuple)) and len(pair) == 2 and isinstance(pair[1], str)):
            raise TypeError(_PAIRS)
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w -]*", name):
            raise ValueError(f"the name of a table may have letters, digits, spaces and hyphens, unlike {name!r}")
        if ":" in pair[1]:
            raise ValueError(f"the key {pair[1]!r} has a colon; rename the column")
        yield name, pair[0], pair[1]


def _population(among: Any) -> Any:
    """Makes a table of a collection of ids. Conditions, which are text or a list of text, are left as they are."""
    if frames.is_frame(among) or not pd.api.types.is_list_like(among):
        return among
    if isinstance(among, (list, tuple)) and among and all(isinstance(each, str) for each in among):
        return among
    ids = pd.Series(among.to_pylist() if hasattr(among, "to_pylist") else list(among))
    if pd.api.types.is_bool_dtype(ids):
        raise TypeError("among takes ids and not a mask: give nodes.id[mask]")
    return pd.DataFrame({"id": ids})


@contextmanager
def start(nodes: Nodes, edges: Edges, options: Mapping[str, Any], reading: Mapping[str, Any] | None = None) -> Iterator[Job]:
    """Yields a job, and removes its files afterwards. reading is that of the model which is applied, if there is one."""
    binary.find()  # before the tables are written
    given = inputs.convert(nodes, edges, options, reading)
    with tempfile.TemporaryDirectory(prefix="ballast-") as folder:
        yield Job(Path(folder), given)


def refuse_output(options: Mapping[str, Any], instead: str) -> None:
    if "output" in options:
        raise TypeError(f"there is no keyword output: {instead}")
