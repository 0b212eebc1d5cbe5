"""Training, and what a trained model can do. Keywords are the command's flags."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from . import job, roles, values
from .binary import BallastError
from .job import Job, Table
from .ledger import actions, run
from .report import Report

_DECISIONS = {"max_error", "coverage", "min_precision", "min_recall"}


class Model:
    """A trained model, from train or load.

    content is the bytes of its file. summary is the JSON object of its training, or None if it was loaded.
    """

    def __init__(self, content: bytes) -> None:
        try:
            stored = json.loads(content.splitlines()[1])
            self._classes: list[str] = stored["template"]["classes"]
            dates = stored["training"]["reading"].get("dates", [])
        except (ValueError, LookupError, TypeError):
            raise BallastError("not a Ballast model, or one that is cut short") from None
        self._clocks: dict[str, str | None] = {column: stored.get("clocks", {}).get(column) for column in dates}  # how each was written
        self.content = content
        self.summary: dict[str, Any] | None = None
        self._labels: pd.Series | None = None  # labels of the type that training had

    def __repr__(self) -> str:
        return f"<ballast.Model of the classes {self.classes}>"

    @property
    def classes(self) -> list[Any]:
        """The classes, in the order of the columns of probabilities."""
        return values.restore(pd.Series(self._classes), self._class_type(None)).tolist()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model's file, whole or not at all. The command reads it too."""
        target = Path(path).expanduser().resolve()
        try:
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder, target.name)
                draft.write_bytes(self.content)
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None

    def predict(self, nodes: Table, edges: Table = None, **options: Any) -> pd.DataFrame:
        """Returns id, predicted, confidence and p_CLASS for each node, with the index that its row has in nodes.

        max_error, coverage, min_precision and min_recall each add a column, whose certificate is in attrs["certificates"].
        """
        with self._start(nodes, edges, options, "predict returns a DataFrame") as (work, file):
            if _DECISIONS.isdisjoint(work.options):
                output = work.folder / "predictions.parquet"
                work.ask("predict", file, "--output", output)
                table = pd.read_parquet(output)
                ids, labels = self._types(work)
            else:  # only JSON has the certificates, and each set as a list
                result = work.ask("predict", file)
                ids, labels = self._types(work)
                values.restore_json(result, {"set", "class"}, labels)
                table = _decisions(result)
        table["predicted"] = values.restore(table["predicted"], labels)
        return _align(table, ids, "nodes" in work.frames)

    def evaluate(self, nodes: Table, edges: Table = None, **options: Any) -> dict[str, Any]:
        """Measures the model on the test labels."""
        return self._ask("evaluate", nodes, edges, options)

    def certify(self, nodes: Table, edges: Table = None, **options: Any) -> dict[str, Any]:
        """Bounds the error, from the test labels or from audit, a sample with its labels filled in."""
        if "sample" in options and "output" not in options:
            raise TypeError("model.sample(nodes, edges, size=N) draws an audit")
        return self._ask("certify", nodes, edges, options)

    def sample(self, nodes: Table, edges: Table = None, *, size: int, **options: Any) -> pd.DataFrame:
        """Draws an audit: unlabelled nodes at random, whose column label is for someone to fill in."""
        with self._start(nodes, edges, {**options, "sample": size}, "sample returns a DataFrame") as (work, file):
            output = work.folder / "sample.parquet"
            work.ask("certify", file, "--output", output)
            table = pd.read_parquet(output)
            ids, _ = self._types(work)
        table["label"] = None  # of no type yet, so that it takes any class
        return _align(table, ids, "nodes" in work.frames)

    def stream(
        self, nodes: Table, edges: Table = None, *, ledger: str | os.PathLike[str], answers: Table = None, **options: Any
    ) -> pd.DataFrame:
        """Does one run on a ledger's file. Returns id, action and predicted, for rows of earlier runs too.

        max_error or min_recall opens the ledger. answers has the id and label of reviewed rows. The claim is in attrs["status"].
        """
        with self._start(nodes, edges, {**options, "answers": answers}, "stream returns a DataFrame") as (work, file):
            result = run(work, file, ledger)
            return actions(result, *self._types(work))

    def compare(self, nodes: Table, edges: Table = None, **options: Any) -> dict[str, Any]:
        """Sets MAP against marginal inference."""
        return self._ask("compare", nodes, edges, options)

    def explain(self, nodes: Table, edges: Table = None, *, node: Any, **options: Any) -> dict[str, Any]:
        """Splits a node's log-odds into features, bias and neighbours. A list of ids gives a list under "explanations"."""
        result = self._ask("explain", nodes, edges, {**options, "node": node})
        return {"explanations": [result]} if pd.api.types.is_list_like(node) and "node" in result else result

    def report(self, nodes: Table, edges: Table = None, **options: Any) -> Report:
        """Returns the report's page."""
        with self._start(nodes, edges, {"title": "Ballast report", **options}, "report returns a page to save") as (work, file):
            output = work.folder / "report.html"
            work.ask("report", file, "--output", output)
            return Report(output.read_bytes().decode())

    @contextmanager
    def _start(self, nodes: Table, edges: Table, options: Mapping[str, Any], instead: str = "") -> Iterator[tuple[Job, Path]]:
        """Yields a job and the model's file. instead is given if the call makes its own output."""
        if instead:
            _refuse_output(options, instead)
        with job.start(nodes, edges, options) as work:
            file = work.folder / "model"
            file.write_bytes(self.content)
            yield work, file

    def _ask(self, command: str, nodes: Table, edges: Table, options: Mapping[str, Any]) -> dict[str, Any]:
        with self._start(nodes, edges, options) as (work, file):
            try:
                result = work.ask(command, file)
            except BallastError as error:
                if error.result:
                    _restore(error.result, *self._types(work))
                raise
            return _restore(result, *self._types(work))

    def _types(self, work: Job) -> tuple[pd.Series | None, pd.Series | None]:
        ids, labels = roles.columns(work)
        return ids, self._class_type(labels)

    def _class_type(self, labels: pd.Series | None) -> pd.Series | None:
        """Returns labels of the classes' type: those of training, else those at hand. The file has only their text."""
        for known in (self._labels, labels):
            if known is not None and known.notna().any():
                return known
        return values.guess(self._classes)


def train(nodes: Table, edges: Table = None, **options: Any) -> Model:
    """Learns a model, tests it and certifies it. The results are in its summary.

    tables=[(orders, "customer")] adds related tables, each with its key. The model's methods need them again.
    """
    _refuse_output(options, "train returns a model to save")
    with job.start(nodes, edges, options) as work:
        file = work.folder / "model"
        summary = work.ask("train", "--output", file)
        model = Model(file.read_bytes())
        ids, labels = roles.columns(work)
    model._labels = None if labels is None else labels.dropna().drop_duplicates().reset_index(drop=True)
    model.summary = _restore(summary, ids, model._class_type(None))
    return model


def load(path: str | os.PathLike[str], *, class_type: Any = None) -> Model:
    """Reads a model's file. class_type, such as str or float, fixes the type of its classes."""
    try:
        model = Model(Path(path).expanduser().read_bytes())
    except BallastError as error:
        raise BallastError(f"{path}: {error}") from None
    if class_type is not None:
        classes = pd.Series(model._classes)
        spelled = classes if pd.api.types.is_string_dtype(class_type) else values.restore(classes, values.guess(model._classes))
        model._labels = spelled.astype(class_type)
        if not pd.api.types.is_string_dtype(class_type) and model.classes == model._classes:
            raise BallastError(f"{path}: the classes {model._classes} do not fit the class_type {class_type}")
    return model


def inspect(nodes: Table, edges: Table = None, **options: Any) -> dict[str, Any]:
    """Says how the tables are read: each column's role, what was merged or dropped, and the class balance."""
    with job.start(nodes, edges, options) as work:
        result = work.ask("inspect")
        _, labels = roles.columns(work)
    for file in result["files"]:
        file["path"] = file["path"].removeprefix(os.path.join(work.folder, ""))
    return _restore(result, None, labels)


def _refuse_output(options: Mapping[str, Any], instead: str) -> None:
    if "output" in options:
        raise TypeError(f"there is no keyword output: {instead}")


def _restore(result: dict[str, Any], ids: pd.Series | None, labels: pd.Series | None) -> dict[str, Any]:
    values.restore_json(result, values.ID_KEYS, ids)
    values.restore_json(result, values.CLASS_KEYS, labels)
    return result


def _decisions(result: dict[str, Any]) -> pd.DataFrame:
    """Returns predict's JSON as its table."""
    rows = pd.DataFrame(result["predictions"] or {"id": [], "predicted": [], "confidence": [], "probabilities": []})
    chances = pd.DataFrame(rows.pop("probabilities").tolist(), columns=[f"p_{name}" for name in result["classes"]], dtype=float)
    table = pd.concat([rows.iloc[:, :3], chances, rows.iloc[:, 3:]], axis=1)
    table = table.astype({name: "boolean" for name in ("accepted", "flagged") if name in table})
    table.attrs["certificates"] = result["certificates"]
    return table


def _align(table: pd.DataFrame, ids: pd.Series | None, of_nodes: bool) -> pd.DataFrame:
    """Restores a table's ids, and gives each row the index of its node, so that a column can be assigned to the nodes."""
    texts = table["id"]
    table["id"] = values.restore(texts, ids)
    if ids is None or not of_nodes:
        return table
    ids = ids.dropna()  # of blank rows
    rows = pd.Index(ids).get_indexer(table["id"])
    if (rows >= 0).all():
        table.index = ids.index[rows].set_names([None] * ids.index.nlevels)  # or "id" could be both a level and a column
    else:
        listed = dict(zip(map(values.spell, ids), ids.index, strict=True))
        table.index = pd.Index([listed.get(text, f"added {text}") for text in texts], dtype=object, tupleize_cols=False)
    return table
