"""What any classifier can be asked, whether Ballast trained it or only has its probabilities."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import pandas as pd

from . import frames, job, results, roles, values
from .binary import BallastError
from .inputs import Edges, Nodes, Path, Table
from .job import Job
from .ledger import actions, run

Among: TypeAlias = str | Collection[Any] | Table | None
Related: TypeAlias = Sequence[tuple[Table, str]] | Mapping[str, tuple[Table, str]] | None

_DECISIONS = {"max_error", "coverage", "min_precision", "min_recall"}


class Predictor(ABC):
    """The methods that a Model and Predictions share. In each, any other keyword is a flag of the command, with _ for -."""

    _reading: Mapping[str, Any] | None = None  # the flags that a model remembers

    def predict(
        self,
        nodes: Nodes,
        edges: Edges = None,
        *,
        max_error: float | None = None,
        coverage: float | None = None,
        min_precision: float | None = None,
        min_recall: float | None = None,
        positive: Any = None,
        top: int | None = None,
        among: Among = None,
        audit: Table | None = None,
        tables: Related = None,
        **options: Any,
    ) -> pd.DataFrame | Any:
        """Returns id, predicted, confidence and p_CLASS for each node, in the kind of table that the nodes are.

        In pandas, each row has the index of its node. The certificates of the four rates are in attrs["certificates"].

        Args:
            max_error: Adds the column accepted. At most this share of the accepted predictions is wrong.
            coverage: Adds the column set. At least this share of the sets holds the true class.
            min_precision: Adds the column flagged. At least this share of the flagged nodes is positive.
            min_recall: Adds the column flagged. At least this share of the positive nodes is flagged.
            positive: The class to flag or to rank; by default the rarest.
            top: Returns only so many unlabelled nodes, the likeliest to be positive first.
            among: The nodes to speak of: a condition such as "region=north", or their ids.
            audit: A sample with its labels filled in, to certify from in place of the test labels.
            tables: The related tables of training.
        """
        options.update(max_error=max_error, coverage=coverage, min_precision=min_precision, min_recall=min_recall)
        options.update(positive=positive, top=top, among=among, audit=audit, tables=tables)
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
                table = results.decisions(result)
        table["predicted"] = values.restore(table["predicted"], labels)
        return work.given.as_given(results.align(table, ids, "nodes" in work.frames))

    def evaluate(
        self, nodes: Nodes, edges: Edges = None, *, positive: Any = None, among: Among = None, tables: Related = None, **options: Any
    ) -> dict[str, Any]:
        """Measures the predictions on the test labels: accuracy, per_class, confusion and more.

        Args:
            positive: Of two classes, the one that roc_auc and pr_auc rank; by default the rarer.
            among: The nodes to score: a condition such as "region=north", or their ids.
            tables: The related tables of training.
        """
        options.update(positive=positive, among=among, tables=tables)
        return self._ask("evaluate", nodes, edges, options)

    def certify(
        self,
        nodes: Nodes,
        edges: Edges = None,
        *,
        delta: float | None = None,
        max_risk: float | None = None,
        max_error: float | None = None,
        min_recall: float | None = None,
        positive: Any = None,
        among: Among = None,
        audit: Table | None = None,
        tables: Related = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Bounds the error. Each of the result's "certificates" has a claim, which holds only if it is valid.

        Args:
            delta: The chance that a certificate is wrong; by default 0.05.
            max_risk: Raises BallastError unless an error of at most this is certified.
            max_error: Adds the certificate of predict's column accepted.
            min_recall: Adds the certificate of predict's column flagged.
            positive: The class to flag; by default the rarest.
            among: The nodes to speak of: a condition such as "region=north", or their ids.
            audit: A sample with its labels filled in, to certify from in place of the test labels.
            tables: The related tables of training.
        """
        if "sample" in options and "output" not in options:
            raise TypeError("model.sample(nodes, edges, size=N) draws an audit")
        options.update(delta=delta, max_risk=max_risk, max_error=max_error, min_recall=min_recall)
        options.update(positive=positive, among=among, audit=audit, tables=tables)
        return self._ask("certify", nodes, edges, options)

    def sample(
        self,
        nodes: Nodes,
        edges: Edges = None,
        *,
        size: int,
        running: bool = False,
        show: str | Sequence[str] | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> pd.DataFrame | Any:
        """Draws an audit: unlabelled nodes at random, whose column label is for someone to fill in.

        Args:
            size: How many nodes to draw.
            running: Lets the labelling go from the top, and stop at any row.
            show: Columns of the nodes to add, as a help in labelling.
            seed: Of the draw; by default 0.
        """
        options.update(sample=size, running=running, show=show, seed=seed)
        with self._start(nodes, edges, options, "sample returns a DataFrame") as (work, file):
            output = work.folder / "sample.parquet"
            work.ask("certify", file, "--output", output)
            table = pd.read_parquet(output)
            ids, _ = self._types(work)
        table["label"] = None  # of no type yet, so that it takes any class
        return frames.like(nodes, results.align(table, ids, "nodes" in work.frames))

    def stream(
        self,
        nodes: Nodes,
        edges: Edges = None,
        *,
        ledger: Path,
        answers: Table | None = None,
        max_error: float | None = None,
        min_recall: float | None = None,
        positive: Any = None,
        check: float | None = None,
        **options: Any,
    ) -> pd.DataFrame | Any:
        """Does one run of a stream. Returns id, action and predicted, for rows of earlier runs too. The claim is in attrs["status"].

        Args:
            ledger: The path of the stream's record, which the first run makes.
            answers: The id and the label of the rows that have been reviewed.
            max_error: Opens a ledger that promises this error at most, among the accepted rows.
            min_recall: Opens one that promises that reviews catch this share of the positive class.
            positive: That class; by default the rarest.
            check: The usual share of the rows to check at random; by default 0.1.
        """
        options.update(answers=answers, max_error=max_error, min_recall=min_recall, positive=positive, check=check)
        with self._start(nodes, edges, options, "stream returns a DataFrame") as (work, file):
            if work.given.numbered:
                raise TypeError("a ledger knows a row by its id, and the rows of an array have none; give a table with a column id")
            result = run(work, file, ledger)
            return frames.like(nodes, actions(result, *self._types(work)))

    @abstractmethod
    def _stage(self, work: Job) -> str:
        """Writes what the command takes as MODEL, and returns its path."""

    def _class_type(self, labels: pd.Series | None) -> pd.Series | None:
        """Returns labels of the classes' type, given those at hand."""
        return labels if labels is not None and labels.notna().any() else None

    @contextmanager
    def _start(self, nodes: Nodes, edges: Edges, options: Mapping[str, Any], instead: str = "") -> Iterator[tuple[Job, str]]:
        """Yields a job and the path of its MODEL. instead is given if the call makes its own output."""
        if instead:
            job.refuse_output(options, instead)
        with job.start(nodes, edges, options, self._reading) as work:
            yield work, self._stage(work)

    def _ask(self, command: str, nodes: Nodes, edges: Edges, options: Mapping[str, Any]) -> dict[str, Any]:
        with self._start(nodes, edges, options) as (work, file):
            try:
                result = work.ask(command, file)
            except BallastError as error:
                if error.result:
                    results.restore(error.result, *self._types(work))
                raise
            return results.restore(result, *self._types(work))

    def _types(self, work: Job) -> tuple[pd.Series | None, pd.Series | None]:
        ids, labels = roles.columns(work)
        return ids, self._class_type(labels)
