"""Makes tables of a PyTorch Geometric Data, and a Data of predictions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import arrays
from .frames import is_frame, libraries_of

_SPLITS = ("train", "val", "test")
_MOST_CLASSES = 1000  # whole numbers beyond it are codes, and no places in a row of probabilities


def is_graph(value: object) -> bool:
    return "torch_geometric" in libraries_of(value) or not is_frame(value) and hasattr(value, "edge_index")


def to_options(data: Any, options: dict[str, Any], reading: Mapping[str, Any]) -> dict[str, Any]:
    """Adds the tables to the options. They have the usual attributes, and those that the options or a model's reading name."""
    if not hasattr(data, "edge_index") or hasattr(data, "node_types"):
        raise TypeError(f"a {type(data).__name__} has no one edge_index; give a Data, as from dataset[0] or to_homogeneous()")
    if data.edge_index is None and (_has(data, "adj") or _has(data, "adj_t")):
        raise TypeError("the edges must be in data.edge_index, and not in data.adj or data.adj_t; leave out ToSparseTensor")
    found = dict(options)
    found |= arrays.features("data.x", data.x) if _has(data, "x") else {"nodes": pd.DataFrame({"id": range(data.num_nodes)})}
    count = len(found["nodes"])
    if _has(data, "time") and "time" not in reading:
        found.setdefault("time", "time")
    splits = _splits(data, count)
    chosen = found.pop("split_index", None)
    if chosen is not None and not 0 <= chosen < len(splits):
        raise ValueError(f"split_index counts from 0, and the data's masks have {len(splits)} split(s)")
    if splits and (chosen is not None or "split" not in reading):
        found.setdefault("split", list(splits)[chosen or 0])  # which the model then remembers
    named = {**reading, **found}
    columns = {name: column for name, column in splits.items() if name == named.get("split")}
    columns |= _node_columns(data, count, named, is_needed=lambda keyword: keyword in options)
    found["nodes"] = pd.concat([found["nodes"], pd.DataFrame(columns)], axis=1)
    if data.edge_index is not None:
        found["edges"] = _edges(data, count, named)
    return found


def _has(data: Any, name: str) -> bool:
    return getattr(data, name, None) is not None


def _node_columns(data: Any, count: int, named: Mapping[str, Any], is_needed: Callable[[str], bool]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    label = named.get("label", "label")
    attribute = "y" if label == "label" and not is_needed("label") else label
    if is_needed("label") or _has(data, attribute):
        classes = _column(data, attribute, count)
        columns[label] = arrays.labels(attribute, np.maximum(classes, arrays.UNKNOWN) if classes.dtype.kind in "if" else classes, count)
    if _has(data, "batch"):
        columns["graph"] = _column(data, "batch", count)
    for keyword in ("time", "link", "split", "graph", "example"):  # a reading has graph under the last name
        names = named.get(keyword, [])
        for name in [names] if isinstance(names, str) else names:
            if is_needed(keyword) or _has(data, name):
                columns[name] = _column(data, name, count)
    return columns


def _column(data: Any, name: str, length: int) -> np.ndarray:
    if not _has(data, name):
        raise ValueError(f"the data has no attribute {name!r}")
    return arrays.column(f"data.{name}", getattr(data, name), length)


def _splits(data: Any, count: int) -> dict[str, np.ndarray]:
    """Returns a column of train, val and test for each of the splits that the masks hold."""
    masks = {side: _masks(data, f"{side}_mask", count) for side in _SPLITS if _has(data, f"{side}_mask")}
    if not masks:
        return {}
    stacked = np.array(np.broadcast_arrays(*masks.values()))  # sides by nodes by splits
    if (stacked.sum(axis=0) > 1).any():
        raise ValueError(f"some nodes are in two of {', '.join(f'data.{side}_mask' for side in masks)}; splits must not overlap")
    sides = np.select(list(stacked), list(masks), "")
    return {f"split {place}" if place else "split": column for place, column in enumerate(sides.T)}


def _masks(data: Any, name: str, count: int) -> np.ndarray:
    masks = arrays.to_numpy(f"data.{name}", getattr(data, name), 1, 2)
    if len(masks) != count or not np.isin(masks, (0, 1)).all():
        raise ValueError(f"data.{name} must be true or false for each of {count} nodes")
    return masks.astype(bool).reshape(count, -1)


def _edges(data: Any, count: int, named: Mapping[str, Any]) -> pd.DataFrame:
    table = arrays.edges("data.edge_index", data.edge_index, count)
    for usual in ("edge_weight", "edge_type", "edge_time"):
        name = named.get(usual, usual)
        if _has(data, name):
            table[name] = _column(data, name, len(table))
    if not _has(data, "edge_attr"):
        return table
    attributes = arrays.columns("data.edge_attr", data.edge_attr, "edge_attr")
    if len(attributes) != len(table):
        raise ValueError(f"data.edge_attr has {len(attributes)} rows, but there are {len(table)} edges")
    return pd.concat([table, attributes], axis=1)


def as_data(given: Any, result: pd.DataFrame) -> Any:
    """Returns predictions as a Data of tensors, on the given one's device. A decision is false for a node that is not covered."""
    if "torch_geometric" not in libraries_of(given):  # it only has the attributes of one
        return result
    import torch
    from torch_geometric.data import Data

    chances = result.filter(regex="^p_").rename(columns=lambda name: name.removeprefix("p_"))
    if all(name.isdecimal() and int(name) < _MOST_CLASSES for name in chances):  # so that argmax gives the class
        chances = chances.rename(columns=int)
        chances = chances.reindex(columns=range(max(chances.columns) + 1), fill_value=0.0)
    found = {name: result[name].tolist() for name in ("id", "predicted", "confidence")} | {"probabilities": chances.to_numpy()}
    for name in {"accepted", "flagged", "set"}.intersection(result.columns):
        found["covered"] = result[name].notna().to_numpy()
        found[name] = result[name].tolist() if name == "set" else result[name].fillna(False).to_numpy(bool)
    is_text = not pd.api.types.is_numeric_dtype(result["predicted"])
    lists = {name: found.pop(name) for name in list(found) if name == "set" or name == "predicted" and is_text}
    device = getattr(given.edge_index, "device", None)
    tensors = {name: torch.tensor(values, device=device) for name, values in found.items()}
    return Data(num_nodes=len(result), classes=list(chances.columns), **tensors, **lists, **result.attrs)
