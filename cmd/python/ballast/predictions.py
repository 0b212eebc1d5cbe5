"""Certificates for any other model, from its probabilities."""

from __future__ import annotations

import os
from typing import Any

from . import arrays
from .inputs import Edges, Matrix, Nodes, Table
from .job import Job
from .predictor import Among, Predictor


class Predictions(Predictor):
    """Another model's probabilities, which can be evaluated, certified, audited and streamed as a Model can.

    The table has the column id, and p_CLASS for each class. If the nodes are an array or a PyTorch Geometric Data,
    a matrix will do: its row i is for the node i, and its column j for the class j.
    """

    def __init__(self, table: Table | Matrix) -> None:
        self.table = table

    def _stage(self, work: Job) -> str:
        if not arrays.is_array(self.table):
            return os.path.abspath(work.stage("probabilities", self.table))
        if not work.given.numbered:
            raise TypeError("these nodes have ids, so the predictions need them too: give a table of id and p_CLASS for each class")
        return work.stage("probabilities", arrays.predictions(self.table))


def certify(
    predictions: Table | Matrix,
    nodes: Nodes,
    edges: Edges = None,
    *,
    label: str | None = None,
    delta: float | None = None,
    max_error: float | None = None,
    among: Among = None,
    audit: Table | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Bounds the error of another model, on the premise that it never saw the test labels. See Predictions.

    Args:
        predictions: The column id, and p_CLASS for each class.
        nodes: With their labels, and a split that says which trained the model and which are for the test.
        edges: They help to check that the test nodes are a fair sample.
        label: The column of the classes.
        delta: The chance that a certificate is wrong; by default 0.05.
        max_error: Also certifies how many predictions can be accepted with at most this error.
        among: The nodes to speak of: a condition such as "region=north", or their ids.
        audit: A sample with its labels filled in, to certify from in place of the test labels.
        options: Any other flag of the command certify, with _ for -.
    """
    options.update(label=label, delta=delta, max_error=max_error, among=among, audit=audit)
    return Predictions(predictions).certify(nodes, edges, **options)
