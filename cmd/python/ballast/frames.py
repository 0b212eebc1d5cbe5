"""Takes any library's DataFrame through Arrow's stream interface, and gives results back in the same kind."""

from __future__ import annotations

import json
import sys
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa


class ArrowTable(Protocol):
    """A table that speaks Arrow, such as those of polars, PyArrow and DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def libraries_of(value: object) -> list[str]:
    """Returns the packages that define a value's type and its bases."""
    return [kind.__module__.partition(".")[0] for kind in type(value).__mro__]


def is_frame(value: object) -> bool:
    """Tells a table from a single column, which may speak Arrow too."""
    return hasattr(type(value), "columns") or hasattr(type(value), "schema")


def to_pandas(name: str, table: object) -> pd.DataFrame:
    """Returns a table as a DataFrame whose columns keep their Arrow types, so that whole numbers stay whole beside blanks."""
    if isinstance(table, pd.DataFrame):
        return table
    kind = f"{libraries_of(table)[0]}.{type(table).__name__}"
    if not hasattr(table, "__arrow_c_stream__") or not is_frame(table) and hasattr(table, "to_numpy"):
        remedy = "; collect it first" if hasattr(table, "collect") else ""
        raise TypeError(f"{name} must be a path or a DataFrame that speaks Arrow, not {kind}{remedy}")
    try:
        arrow = pa.table(table)
    except (TypeError, pa.ArrowInvalid) as error:
        raise TypeError(f"{name} cannot be read as Arrow: {_culprit(table) or error}") from None
    if repeated := [heading for heading, count in Counter(arrow.column_names).items() if count > 1]:
        raise ValueError(f"{name} has two columns named {repeated[0]!r}; rename one")
    plain = pa.table([_plain(column) for column in arrow.columns], arrow.column_names).replace_schema_metadata(arrow.schema.metadata)
    return plain.to_pandas(types_mapper=lambda kind: None if pa.types.is_dictionary(kind) else pd.ArrowDtype(kind))


def _culprit(table: Any) -> str:
    """Names the first column of a type that Arrow lacks, in a table that can select its columns."""
    for heading in table.columns if hasattr(table, "select") else []:
        try:
            pa.table(table.select(heading))
        except pa.ArrowInvalid:
            return f"the column {heading!r} has a type that Arrow lacks; cast it or drop it"
    return ""


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    if not pa.types.is_interval(column.type):
        return column.cast(_without_views(column.type))
    # DuckDB's durations, which Parquet cannot hold. Its months have 30 days.
    lengths = [part and timedelta(30 * part.months + part.days, microseconds=part.nanoseconds // 1000) for part in column.to_pylist()]
    return pa.array(lengths, pa.duration("us"))


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Replaces the types of polars' text, which pandas cannot work on."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), _without_views(kind.value_type), kind.ordered)
    if pa.types.is_large_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    return {"string_view": pa.large_string(), "binary_view": pa.large_binary()}.get(str(kind), kind)


def like(given: object, result: pd.DataFrame) -> Any:
    """Returns a result in the library of a given table, or as a PyArrow table if that has no from_arrow.

    The result's attrs become attrs again where the kind allows it, and JSON in the metadata of a PyArrow table.
    """
    if isinstance(given, pd.DataFrame) or not hasattr(given, "__arrow_c_stream__"):
        return result
    attrs, result.attrs = result.attrs, {}
    metadata = {key: json.dumps(value, default=str) for key, value in attrs.items()}
    table = pa.Table.from_pandas(result, preserve_index=False).replace_schema_metadata(metadata)
    makers = [sys.modules[name].from_arrow for name in libraries_of(given) if hasattr(sys.modules.get(name), "from_arrow")]
    converted = makers[0](table) if makers else table
    with suppress(AttributeError):
        converted.attrs = attrs
    return converted
