"""Makes tables of a PyTorch Geometric Data, and a Data of predictions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import arrays
from .frames import library_of

_MASKS = ("train_mask", "val_mask", "test_mask")


def is_graph(value: object) -> bool:
    return library_of(value) == "torch_geometric" or hasattr(value, "edge_index")


def tables(data: Any, options: dict[str, Any]) -> dict[str, pd.DataFrame]:
    """Reads the attributes that PyTorch Geometric gives a meaning, and those that the options name."""
    if not hasattr(data, "edge_index") or hasattr(data, "node_types"):
        raise TypeError(f"a {type(data).__name__} has no one edge_index; give a Data, as from dataset[0] or to_homogeneous()")
    if getattr(data, "edge_index", None) is None and any(hasattr(data, name) for name in ("adj", "adj_t")):
        raise TypeError("the edges must be in data.edge_index, and not in data.adj or data.adj_t; leave out ToSparseTensor")
    features = getattr(data, "x", None)
    found = {"nodes": pd.DataFrame({"id": range(data.num_nodes)})} if features is None else arrays.features("data.x", features)
    count = len(found["nodes"])
    found["nodes"] = pd.concat([found["nodes"], _node_columns(data, count, options)], axis=1)
    if data.edge_index is not None:
        found["edges"] = _edges(data, count, options)
    return found


def _node_columns(data: Any, count: int, options: dict[str, Any]) -> pd.DataFrame:
    table = pd.DataFrame(index=range(count))
    label = options.pop("label", None)
    if label is not None or getattr(data, "y", None) is not None:
        classes = _column(data, label or "y", count)
        table["label"] = arrays.labels("data.y", np.maximum(classes, arrays.UNKNOWN) if classes.dtype.kind in "if" else classes, count)
    chosen = options.pop("split_index", None) or 0
    for name in _MASKS:
        if getattr(data, name, None) is not None:
            table[name] = _mask(name, getattr(data, name), count, chosen)
    if getattr(data, "batch", None) is not None:
        table["graph"] = _column(data, "batch", count)
    if getattr(data, "time", None) is not None:
        options["time"] = options.get("time") or "time"
    if options.get("time") is not None:
        table[options["time"]] = _column(data, options["time"], count)
    return table


def _column(data: Any, name: str, length: int) -> np.ndarray:
    if getattr(data, name, None) is None:
        raise ValueError(f"the data has no attribute {name!r}")
    return arrays.column(f"data.{name}", getattr(data, name), length)


def _mask(name: str, value: Any, count: int, chosen: int) -> np.ndarray:
    """Returns a mask, or of several published ones, that which was chosen."""
    mask = arrays.to_numpy(f"data.{name}", value, 1, 2)
    if mask.ndim == 2 and not 0 <= chosen < mask.shape[1]:
        raise ValueError(f"split_index counts from 0, and data.{name} has {mask.shape[1]} splits")
    mask = arrays.column(f"data.{name}", mask[:, chosen] if mask.ndim == 2 else mask, count)
    if not np.isin(mask, (0, 1)).all():
        raise ValueError(f"data.{name} must be true or false for each node")
    return mask.astype(bool)


def _edges(data: Any, count: int, options: Mapping[str, Any]) -> pd.DataFrame:
    table = arrays.edges("data.edge_index", data.edge_index, count)
    for usual in ("edge_weight", "edge_type", "edge_time"):
        name = options.get(usual) or usual
        if options.get(usual) or getattr(data, usual, None) is not None:
            table[name] = _column(data, name, len(table))
    if getattr(data, "edge_attr", None) is None:
        return table
    attributes = arrays.columns("data.edge_attr", data.edge_attr, "edge_attr")
    if len(attributes) != len(table):
        raise ValueError(f"data.edge_attr has {len(attributes)} rows, but there are {len(table)} edges")
    return pd.concat([table, attributes], axis=1)


def as_data(given: Any, result: pd.DataFrame) -> Any:
    """Returns predictions as a Data of tensors, on the given one's device. A decision is false for a node that is not covered."""
    if library_of(given) != "torch_geometric":  # it only has the attributes of one
        return result
    import torch
    from torch_geometric.data import Data

    chances = result.filter(regex="^p_")
    found = {name: result[name].tolist() for name in ("id", "predicted", "confidence")} | {"probabilities": chances.to_numpy()}
    for name in {"accepted", "flagged", "set"}.intersection(result.columns):
        found["covered"] = result[name].notna().to_numpy()
        found[name] = result[name].tolist() if name == "set" else result[name].fillna(False).to_numpy(bool)
    is_text = not pd.api.types.is_numeric_dtype(result["predicted"])
    lists = {name: found.pop(name) for name in list(found) if name == "set" or name == "predicted" and is_text}
    device = getattr(given.edge_index, "device", None)
    tensors = {name: torch.tensor(values, device=device) for name, values in found.items()}
    return Data(num_nodes=len(result), **tensors, **lists, **result.attrs)
