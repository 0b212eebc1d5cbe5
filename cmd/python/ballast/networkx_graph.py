"""Makes tables of a networkx graph. Its attributes become columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import pandas as pd
import pyarrow as pa

from . import frames


def is_graph(value: object) -> bool:
    return hasattr(type(value), "is_multigraph")


def has_node(graph: Any, node: object) -> bool:
    return is_graph(graph) and node in graph


def to_options(graph: Any, options: dict[str, Any], reading: Mapping[str, Any] | None) -> dict[str, Any]:
    """Adds the tables to the options. The nodes are in the graph's order."""
    if "id" in options:
        raise TypeError("a graph's nodes are their own ids, so there is no keyword id")
    ids, ignored = _ids(list(graph)), options.get("ignore", [])
    ignored = {*([ignored] if isinstance(ignored, str) else ignored), *(reading or {}).get("ignore", [])}
    described = [{name: value for name, value in found.items() if name != "id" or value != node} for node, found in graph.nodes(data=True)]
    edges = list(graph.edges(data=True))
    ends = {"source": [ids[edge[0]] for edge in edges], "target": [ids[edge[1]] for edge in edges]}
    found = {
        "nodes": _table("node", {"id": list(ids.values())}, described, ignored),
        "edges": _table("edge", ends, [edge[2] for edge in edges], ignored),
    }
    if reading is None or not graph.is_directed():  # a model remembers whether it read directions, and must refuse a graph without them
        found["directed"] = graph.is_directed()
    return found | options | {keyword: _as_ids(options[keyword], graph, ids) for keyword in ("node", "among") if keyword in options}


def _as_ids(value: Any, graph: Any, ids: dict[Any, Any]) -> Any:
    """Gives the ids of a node or of several, and leaves a condition or a table as it is."""
    if value in graph and not isinstance(value, str):
        return ids[value]
    if not isinstance(value, (list, tuple, set)) or not all(node in graph for node in value):
        return value
    return pd.Series([ids[node] for node in value])


def _ids(nodes: list[Any]) -> dict[Any, Any]:
    """Gives each node its id: itself if all are whole numbers, and otherwise its text."""
    if all(isinstance(node, Integral) and abs(int(node)) < 2**63 for node in nodes):
        return {node: int(node) for node in nodes}
    owners: dict[str, Any] = {}
    for node in nodes:
        text = str(node).strip()
        if not isinstance(node, (str, Real, tuple)) and " at 0x" in text:  # which would differ in another process
            raise TypeError(f"the node {node!r} has no lasting name; use networkx.convert_node_labels_to_integers")
        if owners.setdefault(text, node) is not node:
            raise ValueError(f"the nodes {owners[text]!r} and {node!r} would have the same id; relabel one")
    return {node: text for text, node in owners.items()}


def _table(kind: str, given: Mapping[str, list[Any]], rows: list[dict[Any, Any]], ignored: set[str]) -> pd.DataFrame:
    columns = {name: pa.array(values) for name, values in given.items()}
    for name in dict.fromkeys(name for row in rows for name in row):
        if str(name) in columns:
            raise ValueError(f"the {kind} attribute {name!r} has the name of another column; rename it")
        columns[str(name)] = _column(f"the {kind} attribute {name!r}", (None if name in ignored else row.get(name) for row in rows))
    return frames.to_pandas(kind, pa.table(columns))


def _column(name: str, values: Iterable[Any]) -> pa.Array:
    try:
        return pa.array([value.tolist() if hasattr(value, "detach") else value for value in values], from_pandas=True)
    except (TypeError, ValueError, OverflowError, pa.ArrowException) as error:
        raise TypeError(f"{name} cannot be made a column ({error}); give its values one plain type, or remove it") from None


def with_nodes(graph: Any, result: pd.DataFrame) -> pd.DataFrame:
    """Gives a result the graph's own nodes, as its index and its ids."""
    result.index = pd.Index(list(graph), tupleize_cols=False)[result.index]
    result["id"] = result.index
    return result
