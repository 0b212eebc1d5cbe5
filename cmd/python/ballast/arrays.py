"""Makes tables of arrays: NumPy's, SciPy's sparse ones and PyTorch's. A node's id is the number of its row."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from .frames import libraries_of

UNKNOWN = -1  # a label, as in scikit-learn
WIDEST_DENSE = 256  # columns; a wider sparse matrix is read as counts, like words
_CUT = "; to hold nodes out, keep their rows and set their labels to -1"


def is_sparse(value: object) -> bool:
    return hasattr(type(value), "tocoo")


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_sparse(value) or "torch" in libraries_of(value)


def to_numpy(name: str, value: Any, *dimensions: int) -> np.ndarray:
    """Returns a dense array with one of those numbers of dimensions."""
    if is_sparse(value):
        value = value.toarray()
    elif hasattr(value, "detach"):
        value = value.detach().cpu().to_dense()
        value = value.float() if value.is_floating_point() and value.element_size() < 4 else value  # NumPy has no bfloat16
    try:
        array = np.ma.filled(value.astype(float), np.nan) if np.ma.isMaskedArray(value) else np.asarray(value)
    except (ValueError, TypeError) as error:
        raise TypeError(f"{name} cannot be made an array: {error}") from None
    if array.ndim not in dimensions:
        raise ValueError(f"{name} has the shape {array.shape}, but needs {' or '.join(map(str, dimensions))} dimensions")
    return array


def column(name: str, value: Any, length: int) -> np.ndarray:
    """Returns one value for each of so many nodes or edges."""
    array = to_numpy(name, value, 1, 2)
    if array.shape not in ((length,), (length, 1)):
        raise ValueError(f"{name} has the shape {array.shape}, but needs one value for each of {length} rows")
    return array.reshape(length)


def columns(name: str, value: Any, prefix: str) -> pd.DataFrame:
    """Returns a matrix as a table, whose columns are numbered after a prefix."""
    array = to_numpy(name, value, 1, 2)
    if array.dtype.kind == "c" or array.dtype.names:
        raise TypeError(f"{name} holds {array.dtype}, but needs real numbers")
    return pd.DataFrame(array).infer_objects().add_prefix(prefix)


def labels(name: str, value: Any, length: int) -> pd.Series:
    """Returns the classes, with a blank for UNKNOWN."""
    return known_labels(column(name, as_labels(value), length)).convert_dtypes().reindex(range(length))


def as_labels(value: Any) -> Any:
    """Keeps NumPy from making text of the -1 in a list of text, or floats of whole numbers beside blanks."""
    return np.array(value, dtype=object) if isinstance(value, (list, tuple, pd.Series)) else value


def known_labels(classes: np.ndarray) -> pd.Series:
    """Returns the labels that are neither UNKNOWN nor blank, indexed by their rows."""
    given = pd.Series(classes).dropna()
    return given[~given.astype(object).isin([UNKNOWN, str(UNKNOWN)])].infer_objects()


def features(name: str, matrix: Any) -> dict[str, pd.DataFrame]:
    """Returns the table of nodes for a matrix with the columns x0, x1 and so on, and that of any sparse features."""
    if not is_sparse(matrix) or matrix.shape[-1] <= WIDEST_DENSE:
        table = columns(name, matrix, "x")
        return {"nodes": pd.concat([pd.DataFrame({"id": table.index}), table], axis=1)}
    entries = _entries(matrix)
    names = pd.Categorical.from_codes(entries.col, [f"x{place}" for place in range(matrix.shape[1])])
    listed = pd.DataFrame({"id": entries.row, "feature": names, "value": entries.data})
    return {"nodes": pd.DataFrame({"id": range(matrix.shape[0])}), "features": listed}


def edges(name: str, value: Any, nodes: int) -> pd.DataFrame:
    """Returns the table for a sparse adjacency matrix, whose entries are weights, or for two rows of node numbers."""
    if is_sparse(value):
        if value.shape != (nodes, nodes):
            raise ValueError(f"{name} has the shape {value.shape}, but needs a row and a column for each of {nodes} nodes{_CUT}")
        entries = _entries(value)
        return pd.DataFrame({"source": entries.row, "target": entries.col, "weight": entries.data})
    ends = to_numpy(name, value, 2)
    if len(ends) != 2:
        remedy = "transpose it" if ends.shape[1] == 2 else "give an adjacency matrix as a SciPy sparse array"
        raise ValueError(f"{name} has the shape {ends.shape}, but needs two rows, of sources and of targets; {remedy}")
    if ends.size and (ends.dtype.kind not in "iu" or ends.min() < 0 or ends.max() >= nodes):
        raise ValueError(f"{name} must hold whole numbers from 0 to {nodes - 1}, which are the rows of the nodes{_CUT}")
    return pd.DataFrame({"source": ends[0], "target": ends[1]}, dtype=np.int64)


def _entries(matrix: Any) -> Any:
    """Lists each entry that is not 0 once, and leaves the caller's matrix as it was."""
    entries = matrix.tocoo().astype(float, copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return entries


def predictions(probabilities: Any) -> pd.DataFrame:
    """Returns the table for a matrix with a row for each node, whose column j is for the class j."""
    table = columns("predictions", to_numpy("predictions", probabilities, 2), "p_")
    return table.assign(id=table.index)
