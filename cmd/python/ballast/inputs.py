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


def convert(nodes: Nodes, edges: Edges, given: Mapping[str, Any], reading: Mapping[str, Any] | None) -> Inputs:
    """Leaves a table as it is, and makes tables of a graph or an array. reading has the flags that a model remembers."""
    options = {keyword: value for keyword, value in given.items() if value is not None}
    if edges is not None and (networkx_graph.is_graph(nodes) or torch_graph.is_graph(nodes)):
        raise TypeError("a graph has its own edges, so give no others")
    if networkx_graph.is_graph(nodes):
        return Inputs(networkx_graph.to_options(nodes, options, reading), partial(networkx_graph.with_nodes, nodes))
    if torch_graph.is_graph(nodes):
        return Inputs(torch_graph.to_options(nodes, options, reading or {}), partial(torch_graph.as_data, nodes), numbered=True)
    if arrays.is_array(nodes):
        return Inputs(_from_arrays(nodes, edges, options), lambda result: result, numbered=True)
    if arrays.is_array(edges) or arrays.is_array(options.get("labels")):
        raise TypeError("arrays of edges or labels need a matrix of nodes; give a table of source and target, or of id and label")
    return Inputs({"nodes": nodes, "edges": edges} | options, partial(frames.like, edges if nodes is None else nodes))


def _from_arrays(matrix: Any, edges: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Makes columns of any labels and split that are given by row."""
    found = options | arrays.features("nodes", matrix)
    count = len(found["nodes"])
    if _is_by_row(found.get("labels")):
        labels = arrays.labels("labels", found.pop("labels"), count)
        found["nodes"] = found["nodes"].assign(label=labels)
    if _is_by_row(found.get("split")):
        split = arrays.column("split", found.pop("split"), count)
        found["nodes"] = found["nodes"].assign(split=split)
    return found | {"edges": arrays.edges("edges", edges, count) if _is_by_row(edges) else edges}


def _is_by_row(value: object) -> bool:
    return not (value is None or isinstance(value, (str, os.PathLike)) or frames.is_frame(value))
