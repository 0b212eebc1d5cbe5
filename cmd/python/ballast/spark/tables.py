"""Moves rows between the DataFrames and a job's folder."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from ..binary import BallastError, warn_caller
from ..model import Model

_SHARD = "ballast_shard"
_NOWHERE = -1  # the shard of an edge to an unlisted node
_HEAD_ROWS = 1000
_CODEC = "snappy"  # the session's own may be one that the command cannot read, such as lz4
_BLANKS = " \t\r\n"


def uri(path: Path) -> str:
    """Names a path of the file system, whatever Spark's default is."""
    return f"file://{path}"


def _read(spark: SparkSession, path: Path) -> DataFrame:
    return spark.read.parquet(uri(path))


def column(name: str) -> Column:
    return F.col("`" + name.replace("`", "``") + "`")


def tidy(name: str, table: DataFrame) -> DataFrame:
    """Returns a table with the headings that the command will report, and without columns that have no type."""
    if not isinstance(table, DataFrame):
        raise TypeError(f"{name} must be a Spark DataFrame, not {type(table).__module__}.{type(table).__name__}")
    table = table.toDF(*(heading.strip() for heading in table.columns))
    return table.drop(*(field.name for field in table.schema if isinstance(field.dataType, T.NullType)))


def write_heads(folder: Path, nodes: DataFrame, edges: DataFrame | None) -> None:
    """Writes enough for the command to find the columns."""
    nodes.limit(_HEAD_ROWS).write.parquet(uri(folder / "head" / "nodes"), compression=_CODEC)
    if edges is not None:
        edges.limit(0).write.parquet(uri(folder / "head" / "blank"), compression=_CODEC)


def _with_text_ids(table: DataFrame, *names: str) -> DataFrame:
    """Spells the ids as the command reads them, since both sides hash that text."""
    for name in names:
        kind = table.schema[name].dataType
        if not (isinstance(kind, (T.StringType, T.IntegralType)) or isinstance(kind, T.DecimalType) and kind.scale == 0):
            raise BallastError(f"the ids in column {name!r} are of the type {kind.simpleString()}; cast them to string or to bigint")
    return table.withColumns({name: F.coalesce(F.btrim(column(name).cast("string"), F.lit(_BLANKS)), F.lit("")) for name in names})


def _shard_of(name: str, shards: int) -> Column:
    return (F.crc32(column(name).cast("binary")) % shards).cast("int")


def _write_shards(table: DataFrame, path: Path, shards: int) -> None:
    table.repartition(shards, _SHARD).write.partitionBy(_SHARD).parquet(uri(path), compression=_CODEC)


def deal(folder: Path, nodes: DataFrame, edges: DataFrame | None, columns: Mapping[str, Any], shards: int) -> None:
    """Writes each node to the shard of its id, and each edge to those of its ends."""
    key, ends, spark = columns["id"], (columns["source"], columns["target"]), nodes.sparkSession
    if key not in nodes.columns:
        raise BallastError("no column of the nodes is named id; choose one with id=")
    nodes = _with_text_ids(nodes, key)
    if edges is not None:
        edges = _with_text_ids(edges, *ends)
        if columns["adds_nodes"]:
            named = edges.select(F.explode(F.array(*map(column, ends))).alias(key)).where(column(key) != "")
            nodes = nodes.unionByName(named.subtract(nodes.select(column(key))), allowMissingColumns=True)
    _write_shards(nodes.withColumn(_SHARD, _shard_of(key, shards)), folder / "nodes", shards)
    if edges is None:
        return
    listed, marks = _read(spark, folder / "nodes"), ("ballast_source", "ballast_target")
    for end, mark in zip(ends, marks, strict=True):
        edges = edges.join(listed.select(column(key).alias(mark)), column(end) == F.col(mark), "left")
    homes = F.array_distinct(F.array(*(_shard_of(end, shards) for end in ends)))
    homes = F.when(F.col(marks[0]).isNull() | F.col(marks[1]).isNull(), F.array(F.lit(_NOWHERE))).otherwise(homes)
    _write_shards(edges.withColumn(_SHARD, F.explode(homes)).drop(*marks), folder / "edges", shards)
    _tell_of_unlisted(spark, folder / "edges", ends, shards)


def _tell_of_unlisted(spark: SparkSession, dealt: Path, ends: tuple[str, str], shards: int) -> None:
    """Warns of the edges that were left out and, as in memory, refuses over 5%."""
    if not (dealt / f"{_SHARD}={_NOWHERE}").exists():
        return
    edges = _read(spark, dealt)
    strays = edges.where(F.col(_SHARD) == _NOWHERE).select(*map(column, ends))
    dropped, kept = strays.count(), edges.where(F.col(_SHARD) == _shard_of(ends[0], shards)).count()
    source, target = strays.take(1)[0]
    cause = f"{dropped:,} of {dropped + kept:,} edges name a node that is not listed, such as the one from {source!r} to {target!r}"
    if 20 * dropped > dropped + kept:
        raise BallastError(f"{cause}, which is over 5%; choose the right column with id=, or keep them with add_missing_nodes=True")
    warn_caller(f"{cause}, and were dropped; add_missing_nodes=True keeps them")


def fetch(folder: Path, spark: SparkSession, columns: Mapping[str, Any]) -> None:
    """Writes the rows of the nodes that the leader wants."""
    wanted = _read(spark, folder / "wanted.parquet").toDF("ballast_id")
    rows = _read(spark, folder / "nodes").drop(_SHARD).join(wanted, column(columns["id"]) == wanted["ballast_id"], "left_semi")
    rows.write.parquet(uri(folder / "fetched"), compression=_CODEC)


def check_classes(spark: SparkSession, model: Model) -> None:
    """Refuses classes whose columns of probabilities Spark cannot tell apart."""
    if len({name.lower() for name in model._classes}) < len(model._classes) and spark.conf.get("spark.sql.caseSensitive") != "true":
        raise BallastError(f"some of the classes {model._classes} differ only in their capitals; set spark.sql.caseSensitive to true")


def predictions(folder: Path, model: Model, nodes: DataFrame, columns: Mapping[str, Any]) -> DataFrame:
    """Reads what the shards wrote. Ids and classes get the types of their columns among the nodes, unless that would lose some."""
    table = _read(nodes.sparkSession, folder / "predictions")
    typed = F.col("id").try_cast(nodes.schema[columns["id"]].dataType)
    if not columns["adds_nodes"] or table.where(~typed.cast("string").eqNullSafe(F.col("id"))).isEmpty():
        table = table.withColumn("id", typed)
    classes = [F.lit(value).cast("bigint") if type(value) is int else F.lit(value) for value in model.classes]
    if columns["label"] in nodes.columns:
        classes = [F.lit(name).try_cast(nodes.schema[columns["label"]].dataType) for name in model._classes]
    if len(set(nodes.sparkSession.range(1).select(F.array(*classes)).take(1)[0][0]) - {None}) < len(classes):
        return table
    by_name = F.map_from_arrays(F.array(*map(F.lit, model._classes)), F.array(*classes))
    return table.withColumn("predicted", by_name[F.col("predicted")])
