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

from . import binary, values
from .binary import BallastError

Table: TypeAlias = "pd.DataFrame | str | os.PathLike[str] | None"

_TABLES = ("nodes", "edges", "features", "labels", "add_labels", "audit")


class Job:
    """The inputs of a command, in a folder of their own."""

    def __init__(self, folder: Path, options: Mapping[str, Any]) -> None:
        self.folder = folder
        self.frames: dict[str, pd.DataFrame] = {}
        self.options = {keyword: self._stage(keyword, value) for keyword, value in options.items() if value is not None}

    def _stage(self, name: str, value: Any) -> Any:
        """Writes a table, and returns its path. Any other value is returned for its flag."""
        if name in ("node", "positive", "unlabelled", "unlabelled_as"):
            return values.spell(value)
        if name == "among":
            value = _population(value)
        if not isinstance(value, pd.DataFrame):
            if name in _TABLES and not isinstance(value, (str, os.PathLike)):
                raise TypeError(f"{name} must be a pandas DataFrame or a path, not {type(value).__module__}.{type(value).__name__}")
            return value
        self.frames[name] = value.rename(columns=str)
        self.frames[name].attrs = {}  # pandas would store them, and they may be anything
        return self.write(name, self.frames[name])

    def write(self, name: str, frame: pd.DataFrame) -> Path:
        """Writes a table into the job's folder."""
        path = self.folder / f"{name}.parquet"
        try:
            frame.to_parquet(path, engine="pyarrow")
        except (ValueError, TypeError, OverflowError, pa.ArrowException) as error:
            cause = "; ".join(map(str, error.args))
            raise BallastError(f"{name} cannot be written as Parquet, where each column has its own name and one type: {cause}") from None
        return path

    def ask(self, *words: str | Path) -> dict[str, Any]:
        """Runs the command with the job's flags, and returns its JSON object."""
        try:
            return json.loads(binary.run(*words, *binary.flags(self.options), "--json", scratch=self.folder))
        except BallastError as error:
            error.result = json.loads(error.output) if error.output.endswith("\n}\n") else None
            raise


def _population(among: Any) -> Any:
    """Makes a table of a collection of ids. Conditions, which are text or a list of text, are left as they are."""
    if isinstance(among, pd.DataFrame) or not pd.api.types.is_list_like(among):
        return among
    if isinstance(among, (list, tuple)) and among and all(isinstance(each, str) for each in among):
        return among
    ids = pd.Series(list(among))
    if pd.api.types.is_bool_dtype(ids):
        raise TypeError("among takes ids and not a mask: give nodes.id[mask]")
    return pd.DataFrame({"id": ids})


@contextmanager
def start(nodes: Table, edges: Table, options: Mapping[str, Any]) -> Iterator[Job]:
    """Yields a job, and removes its files afterwards."""
    binary.find()  # before the tables are written
    with tempfile.TemporaryDirectory(prefix="ballast-") as folder:
        yield Job(Path(folder), {"nodes": nodes, "edges": edges, **options})
