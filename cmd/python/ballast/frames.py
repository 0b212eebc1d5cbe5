"""Takes any library's DataFrame through Arrow's stream interface, and gives results back in the same kind."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa


class ArrowTable(Protocol):
    """A table that speaks Arrow, such as those of polars, PyArrow and DuckDB."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def library_of(value: object) -> str:
    """Returns the name of the package that defines a value's type."""
    return type(value).__module__.partition(".")[0]


def is_frame(value: object) -> bool:
    """Tells a table from a single column, which may speak Arrow too."""
    return hasattr(value, "columns") or hasattr(value, "schema")


def to_pandas(name: str, table: object) -> pd.DataFrame:
    """Returns a table as a DataFrame whose columns keep their Arrow types, so that whole numbers stay whole beside blanks."""
    if isinstance(table, pd.DataFrame):
        return table
    kind = f"{library_of(table)}.{type(table).__name__}"
    if not hasattr(table, "__arrow_c_stream__"):
        remedy = "; collect it first" if hasattr(table, "collect") else ""
        raise TypeError(f"{name} must be a path or a DataFrame that speaks Arrow, not {kind}{remedy}")
    try:
        arrow = pa.table(table)
    except (TypeError, pa.ArrowInvalid) as error:
        raise TypeError(f"{name} must be a table, and this {kind} is none: {error}") from None
    plain = pa.schema([field.with_type(_without_views(field.type)) for field in arrow.schema], arrow.schema.metadata)
    return arrow.cast(plain).to_pandas(types_mapper=lambda kind: None if pa.types.is_dictionary(kind) else pd.ArrowDtype(kind))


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
    convert = getattr(sys.modules[library_of(given)], "from_arrow", None)
    converted = table if convert is None else convert(table)
    with suppress(AttributeError):
        converted.attrs = attrs
    return converted
