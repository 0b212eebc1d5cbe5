"""Gives the command the clock times that a Spark session shows.

Spark takes a time without a zone to be in the session's zone, and stores it in UTC. Left so, 9:00 in Los Angeles would reach
a model as 17:00, where pandas gives it 9:00.
"""

from __future__ import annotations

from collections.abc import Callable

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from ..binary import warn_caller
from ..model import Model
from .tables import column

_UTC = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"}


def as_in_training(nodes: DataFrame, model: Model | None) -> DataFrame:
    """Drops the zone of each timestamp, as toPandas does, unless the model was trained on that column with a zone."""
    zone = nodes.sparkSession.conf.get("spark.sql.session.timeZone")
    clocks = {} if model is None else {name.lower(): clock for name, clock in model._clocks.items()}

    def keeps_zone(name: str) -> bool:
        clock = clocks.get(name.lower(), "")
        if clock is None and zone not in _UTC:
            warn_caller(
                f"this model does not record whether the times in column {name!r} had a zone, so they are read in UTC and not in the "
                f"session's zone, {zone}; if it was trained on times without a zone, cast the column to timestamp_ntz, or train it again"
            )
        elif clock != "with a zone" and zone not in _UTC and (model is None or clock):
            warn_caller(
                f"the times in column {name!r} have a zone, and are read as the clock showed them in the session's zone, {zone}; "
                "if that is right, cast the column to timestamp_ntz, and if not, set spark.sql.session.timeZone"
            )
        return clock in (None, "with a zone")

    return on_the_clock(nodes, keeps_zone)


def on_the_clock(table: DataFrame, keeps_zone: Callable[[str], bool]) -> DataFrame:
    """Casts timestamps, in records too, to what the clock showed in the session's zone."""
    kinds = {field.name: _without_zones(field.name, field.dataType, keeps_zone) for field in table.schema}
    return table.withColumns({name: column(name).cast(kind) for name, kind in kinds.items() if kind != table.schema[name].dataType})


def _without_zones(name: str, kind: T.DataType, keeps_zone: Callable[[str], bool]) -> T.DataType:
    if isinstance(kind, T.StructType):
        inner = {field: _without_zones(f"{name}.{field.name}", field.dataType, keeps_zone) for field in kind}
        return T.StructType([T.StructField(field.name, inner[field], field.nullable, field.metadata) for field in kind])
    return T.TimestampNTZType() if isinstance(kind, T.TimestampType) and not keeps_zone(name) else kind
