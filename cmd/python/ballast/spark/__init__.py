"""Train, predict and certify on Spark DataFrames, for a graph that outgrows one machine.

work is a folder that the driver and every executor reach by the same POSIX path. Other keywords are flags.
"""

from __future__ import annotations

from typing import Any

import pyarrow.parquet as pq

try:
    from pyspark.sql import DataFrame
except ImportError as error:
    raise ImportError("ballast.spark needs pyspark; install this package with its extra, [spark]") from error

from ..model import Model
from . import job, tables
from .job import Folder

__all__ = ["certify", "predict", "train"]


def train(nodes: DataFrame, edges: DataFrame | None = None, *, work: Folder, shards: int | None = None, **options: Any) -> Model:
    """Learns a model at the driver, from as many labels and their neighbourhoods as fit in max_memory."""
    with job.start("train", None, nodes, edges, work, shards) as run:
        summary = run.lead("shard-train", options)
        model = Model((run.folder / "model").read_bytes())
        model._labels = pq.read_table(run.folder / "fetched", columns=[run.columns["label"]])[0].drop_null().unique().to_pandas()
    model.summary = summary
    return model


def predict(
    model: Model, nodes: DataFrame, edges: DataFrame | None = None, *, work: Folder, shards: int | None = None, **options: Any
) -> DataFrame:
    """Returns id, predicted, confidence and p_CLASS for each node, from files under work.

    The result's attrs say how the rounds ended. max_error adds the column accepted, and its certificate there.
    """
    with job.start("predict", model, nodes, edges, work, shards) as run:
        tables.check_classes(run.spark, model)
        (run.folder / "model").write_bytes(model.content)
        result = run.lead("shard-predict", options)
    table = tables.predictions(run.folder, model, run.nodes, run.columns)
    table.attrs = {**result, "predictions": str(run.folder / "predictions")}  # type: ignore[attr-defined]
    return table


def certify(
    model: Model, nodes: DataFrame, edges: DataFrame | None = None, *, work: Folder, shards: int | None = None, **options: Any
) -> dict[str, Any]:
    """Predicts, and bounds the error of what it wrote. The result's "predictions" is that folder."""
    return predict(model, nodes, edges, work=work, shards=shards, certify=True, **options).attrs  # type: ignore[return-value]
