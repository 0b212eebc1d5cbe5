"""Turns whatever stands for the nodes and the edges into tables."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias

import pandas as pd

from . import arrays, frames, networkx_graph, torch_graph
from .frames import ArrowTable


class Graph(Protocol):
    """A networkx graph, or a PyTorch Geometric Data."""

    def is_directed(self) -> bool: ...


class Matrix(Protocol):
    """A NumPy array, a SciPy sparse matrix or a PyTorch tensor."""

    @property
    def shape(self) -> Any: ...


Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = pd.DataFrame | ArrowTable | Path
Nodes: TypeAlias = Table | Graph | Matrix | None
Edges: TypeAlias = Table | Matrix | None


@dataclass(frozen=True)
class Inputs:
    """The options of a call, its tables among them."""

    options: dict[str, Any]
    as_given: Callable[[pd.DataFrame], Any]  # gives predictions the kind of the nodes
    numbered: bool = False  # the ids are only the numbers of the rows


def convert(nodes: Nodes, edges: Edges, given: Mapping[str, Any], *, for_training: bool) -> Inputs:
    """Leaves a table as it is, and makes tables of a graph or an array."""
    options = {keyword: value for keyword, value in given.items() if value is not None}
    if edges is not None and (networkx_graph.is_graph(nodes) or torch_graph.is_graph(nodes)):
        raise TypeError("a graph has its own edges, so give no others")
    if networkx_graph.is_graph(nodes):
        return _from_networkx(nodes, options, for_training)
    if torch_graph.is_graph(nodes):
        return Inputs(torch_graph.tables(nodes, options) | options, partial(torch_graph.as_data, nodes), numbered=True)
    if arrays.is_array(nodes):
        return Inputs(_from_arrays(nodes, edges, options) | options, lambda result: result, numbered=True)
    if arrays.is_array(edges):
        raise TypeError("edges as an array count the rows of an array of nodes; beside a table of nodes, give a table of source and target")
    return Inputs({"nodes": nodes, "edges": edges} | options, partial(frames.like, edges if nodes is None else nodes))


def _from_networkx(graph: Any, options: dict[str, Any], for_training: bool) -> Inputs:
    # A model remembers whether it read directions, and must refuse a graph that lacks them.
    defaults = {"directed": graph.is_directed()} if for_training or not graph.is_directed() else {}
    return Inputs(networkx_graph.tables(graph) | defaults | options, partial(networkx_graph.with_nodes, graph))


def _from_arrays(matrix: Any, edges: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Moves any labels and split that are given by row from the options to the nodes."""
    tables = arrays.features("nodes", matrix)
    count = len(tables["nodes"])
    if _is_by_row(options.get("labels")):
        tables["nodes"] = tables["nodes"].assign(label=arrays.labels("labels", options.pop("labels"), count))
    if _is_by_row(options.get("split")):
        tables["nodes"] = tables["nodes"].assign(split=arrays.column("split", options.pop("split"), count))
    if _is_by_row(edges):
        edges = arrays.edges("edges", edges, count)
    return tables | {"edges": edges}


def _is_by_row(value: object) -> bool:
    return not (value is None or isinstance(value, (str, os.PathLike)) or frames.is_frame(value))
