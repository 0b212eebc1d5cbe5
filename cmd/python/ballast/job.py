"""One call of the command: its tables as Parquet in a temporary folder, and its flags."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from . import binary
from .binary import BallastError

Table: TypeAlias = "pd.DataFrame | str | os.PathLike[str] | None"

_TABLES = ("nodes", "edges", "features", "labels", "add_labels", "audit")

# The flags that name columns of the nodes, under the keys that a model remembers them by.
_COLUMN_FLAGS = ("id", "label", "split", "graph", "time", "ignore", "numeric", "categorical", "counts", "text", "link")
_CELL_FLAGS = ("decimal", "date_order", "max_memory")


class Job:
    """The inputs of a command, in a folder of their own."""

    def __init__(self, folder: Path, options: Mapping[str, Any]) -> None:
        self.folder = folder
        self.frames: dict[str, pd.DataFrame] = {}
        self.options = {keyword: self._stage(keyword, value) for keyword, value in options.items() if value is not None}

    def _stage(self, name: str, value: Any) -> Any:
        """Writes a table, and returns its path. Any other value is returned as it is."""
        if name == "among" and isinstance(value, (pd.Series, pd.Index)):
            if pd.api.types.is_bool_dtype(value):
                raise TypeError("among takes ids and not a mask: give nodes.id[mask]")
            value = pd.DataFrame({"id": value.array})
        if not isinstance(value, pd.DataFrame):
            if name in _TABLES and not isinstance(value, (str, os.PathLike)):
                raise TypeError(f"{name} must be a pandas DataFrame or a path, not {type(value).__module__}.{type(value).__name__}")
            return value
        frame = value.rename(columns=str)
        path = self.folder / f"{name}.parquet"
        try:
            frame.to_parquet(path, engine="pyarrow")
        except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
            cause = "; ".join(map(str, error.args))
            raise BallastError(f"{name} cannot be written as Parquet, where each column has its own name and one type: {cause}") from None
        self.frames[name] = frame
        return path

    def run(self, *words: str | Path) -> str:
        """Runs the command with the job's flags."""
        return binary.run(*words, *binary.flags(self.options), scratch=self.folder)

    def ask(self, *words: str | Path) -> dict[str, Any]:
        """Runs the command, and returns its JSON object."""
        try:
            return json.loads(self.run(*words, "--json"))
        except BallastError as error:
            error.result = json.loads(error.output) if error.output.endswith("\n}\n") else None
            raise

    def columns(self, reading: Mapping[str, Any]) -> tuple[pd.Series | None, pd.Series | None]:
        """Returns the columns that the command takes for the ids and the classes, where they are in a DataFrame.

        reading has the flags that a model remembers. Choosing the columns is left to `ballast inspect`.
        """
        tables = [name for name in ("nodes", "labels") if name in self.frames]
        if not tables:
            return None, None
        frames = {str(self.options[name]): self.frames[name] for name in tables}
        names = {_plain(name) for frame in frames.values() for name in [*frame.columns, *frame.index.names]}
        known = {**reading, "graph": reading.get("example"), **self.options}
        options = {flag: known.get(flag) for flag in _CELL_FLAGS}
        for flag in _COLUMN_FLAGS:  # later data may lack a column, such as the label
            named = known.get(flag)
            options[flag] = [name for name in (named if pd.api.types.is_list_like(named) else [named]) if name and _plain(name) in names]
        options["ignore"] += options.pop("link")  # their aggregates take time, and are not needed
        options.update(zip(("nodes", "labels"), frames, strict=False))
        found: dict[str, pd.Series] = {}
        report = json.loads(binary.run("inspect", "--json", "--quiet", *binary.flags(options), scratch=self.folder, warn=False))
        for file in report["files"]:
            for column in file["columns"]:
                if column["role"] == "label" or (column["role"] == "id" and "id" not in found):
                    found[column["role"]] = _column(frames[file["path"]], column["name"])
        return found.get("id"), found.get("label")


def _plain(name: object) -> str:
    return "".join(letter for letter in str(name).lower() if letter.isalnum())


def _column(frame: pd.DataFrame, name: str) -> pd.Series:
    """Returns the column or the level of the index that has the name, or else the index, which needs none."""
    for heading in frame.columns:
        if heading.strip() == name:
            return frame[heading]
    return pd.Series(frame.index.get_level_values(name if name in frame.index.names else 0).array, frame.index)


@contextmanager
def start(nodes: Table, edges: Table, options: Mapping[str, Any]) -> Iterator[Job]:
    """Yields a job, and removes its files afterwards."""
    binary.find()  # before the tables are written
    with tempfile.TemporaryDirectory(prefix="ballast-") as folder:
        yield Job(Path(folder), {"nodes": nodes, "edges": edges, **options})
