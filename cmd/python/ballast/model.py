"""Training, and what only a trained model can do."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from . import job, networkx_graph, results, roles, values
from .binary import BallastError
from .inputs import Edges, Matrix, Nodes, Table
from .job import Job
from .predictor import Among, Predictor, Related
from .report import Report


class Model(Predictor):
    """A trained model, from train or load.

    content is the bytes of its file. summary is the JSON object of its training, or None if it was loaded.
    """

    def __init__(self, content: bytes) -> None:
        try:
            stored = json.loads(content.splitlines()[1])
            self._classes: list[str] = stored["template"]["classes"]
            self._reading = dict(stored["training"]["reading"])
        except (ValueError, LookupError, TypeError):
            raise BallastError("not a Ballast model, or one that is cut short") from None
        dates = self._reading.get("dates", [])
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

    def compare(self, nodes: Nodes, edges: Edges = None, *, repeats: int | None = None, **options: Any) -> dict[str, Any]:
        """Sets MAP against marginal inference.

        Args:
            repeats: Also trains again on so many random splits.
        """
        return self._ask("compare", nodes, edges, {**options, "repeats": repeats})

    def explain(
        self, nodes: Nodes, edges: Edges = None, *, node: Any = None, positive: Any = None, tables: Related = None, **options: Any
    ) -> dict[str, Any]:
        """Splits a node's log-odds into its columns, the bias and its neighbours.

        Args:
            node: An id. A list of ids gives a list under "explanations". With none, "importances" ranks the columns.
            positive: The class to explain; by default the predicted one.
            tables: The related tables of training.
        """
        is_list = pd.api.types.is_list_like(node) and not networkx_graph.has_node(nodes, node)
        if is_list and len(node) == 0:
            raise ValueError("node lists no id")
        result = self._ask("explain", nodes, edges, {**options, "node": node, "positive": positive, "tables": tables})
        return {"explanations": [result]} if is_list and "node" in result else result

    def report(
        self,
        nodes: Nodes,
        edges: Edges = None,
        *,
        title: str = "Ballast report",
        positive: Any = None,
        max_error: float | None = None,
        among: Among = None,
        tables: Related = None,
        **options: Any,
    ) -> Report:
        """Returns the report's page, which a notebook shows.

        Args:
            title: Of the page.
            positive: The class to lead with; by default one that is rare, if any is.
            max_error: The error at which to say what can be accepted; by default 0.05.
            among: The nodes to speak of: a condition such as "region=north", or their ids.
            tables: The related tables of training.
        """
        options.update(title=title, positive=positive, max_error=max_error, among=among, tables=tables)
        with self._start(nodes, edges, options, "report returns a page to save") as (work, file):
            output = work.folder / "report.html"
            work.ask("report", file, "--output", output)
            return Report(output.read_bytes().decode())

    def _stage(self, work: Job) -> str:
        file = work.folder / "model"
        file.write_bytes(self.content)
        return str(file)

    def _class_type(self, labels: pd.Series | None) -> pd.Series | None:
        """Returns labels of the classes' type: those of training, else those at hand. The file has only their text."""
        for known in (self._labels, labels):
            if known is not None and known.notna().any():
                return known
        return values.guess(self._classes)


def train(
    nodes: Nodes,
    edges: Edges = None,
    *,
    label: str | None = None,
    id: str | None = None,
    labels: Table | Matrix | None = None,
    ignore: str | Sequence[str] | None = None,
    link: str | Sequence[str] | None = None,
    time: str | None = None,
    tables: Related = None,
    directed: bool | None = None,
    class_weight: Literal["none", "balanced"] | None = None,
    no_tune: bool = False,
    refit: bool = False,
    seed: int | None = None,
    quiet: bool = False,
    **options: Any,
) -> Model:
    """Learns a model, tests it and certifies it. The results are in its summary.

    Args:
        nodes: A DataFrame or a path, with an id, a label where it is known, and any features. Or a whole graph,
            from networkx or PyTorch Geometric. Or a matrix of features.
        edges: A table of source and target. Beside a matrix, a sparse matrix or two rows of node numbers will do.
        label: The column of the classes; by default label, class, target or y.
        id: The column of the ids.
        labels: A table of id and label. Beside a matrix, a class for each row, which is -1 where unknown.
        ignore: Columns to leave out.
        link: Columns by which rows that share a value are related. No edges are then needed.
        time: The column that says when each node arose. Nothing later then reaches its prediction.
        tables: Related tables, each with its key, as in [(orders, "customer")]. The model's methods need them again.
        directed: Whether edges point from source to target. By default only those of a networkx DiGraph do.
        class_weight: "balanced" predicts a rare class more often.
        no_tune: Fits one linear model with the default settings.
        refit: After the test, fits again on every label.
        seed: Of every random draw; by default 0.
        quiet: Prints no notes or progress.
        options: Any other flag of the command train, with _ for -.
    """
    job.refuse_output(options, "train returns a model to save")
    options.update(label=label, id=id, labels=labels, ignore=ignore, link=link, time=time, tables=tables, directed=directed)
    options.update(class_weight=class_weight, no_tune=no_tune, refit=refit, seed=seed, quiet=quiet)
    with job.start(nodes, edges, options) as work:
        file = work.folder / "model"
        summary = work.ask("train", "--output", file)
        model = Model(file.read_bytes())
        ids, classes = roles.columns(work)
    model._labels = None if classes is None else classes.dropna().drop_duplicates().reset_index(drop=True)
    model.summary = results.restore(summary, ids, model._class_type(None))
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


def inspect(
    nodes: Nodes,
    edges: Edges = None,
    *,
    label: str | None = None,
    link: str | Sequence[str] | None = None,
    time: str | None = None,
    tables: Related = None,
    **options: Any,
) -> dict[str, Any]:
    """Says how train would read the data: each column's role, what is merged or dropped, and the class balance.

    The arguments are those of train.
    """
    options.update(label=label, link=link, time=time, tables=tables)
    with job.start(nodes, edges, options) as work:
        result = work.ask("inspect")
        _, labels = roles.columns(work)
    for file in result["files"]:
        file["path"] = file["path"].removeprefix(os.path.join(work.folder, ""))
    return results.restore(result, None, labels)
