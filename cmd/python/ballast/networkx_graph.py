"""Makes tables of a networkx graph. Its attributes become columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import pandas as pd
import pyarrow as pa

from . import frames


def is_graph(value: object) -> bool:
    return hasattr(value, "is_multigraph")


def tables(graph: Any) -> dict[str, pd.DataFrame]:
    """Returns the nodes, in the graph's order, and the edges."""
    ids = _ids(list(graph))
    described = [{name: value for name, value in found.items() if name != "id" or value != node} for node, found in graph.nodes(data=True)]
    nodes = _table("node", {"id": list(ids.values())}, described)
    edges = list(graph.edges(data=True))
    ends = {"source": [ids[edge[0]] for edge in edges], "target": [ids[edge[1]] for edge in edges]}
    return {"nodes": nodes, "edges": _table("edge", ends, [edge[2] for edge in edges])}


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


def _table(kind: str, given: Mapping[str, list[Any]], rows: list[dict[Any, Any]]) -> pd.DataFrame:
    columns = {name: pa.array(values) for name, values in given.items()}
    for name in dict.fromkeys(name for row in rows for name in row):
        if str(name) in columns:
            raise ValueError(f"the {kind} attribute {name!r} has the name of another column; rename it")
        columns[str(name)] = _column(f"the {kind} attribute {name!r}", (row.get(name) for row in rows))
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
