"""Tells whether a matrix and its edges are a graph that was seen before."""

from __future__ import annotations

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from .arrays import is_sparse


class Fingerprint:
    """A summary of a graph. Numbers may differ by rounding, as those of a transformer's fit_transform and transform do."""

    def __init__(self, X: Any, edges: pd.DataFrame | None) -> None:
        self.rows = X.shape[0]
        numbers, self.digest = self._summarise(X, edges)
        # Each row is projected on one direction, in which every column counts alike.
        spread = np.sqrt(np.asarray(numbers.power(2).mean(axis=0)).ravel()) if is_sparse(numbers) else numbers.std(axis=0)
        self.direction = np.random.default_rng(0).normal(size=len(spread)) / np.where(spread > 0, spread, 1)
        self.sketch = numbers @ self.direction

    def _summarise(self, X: Any, edges: pd.DataFrame | None) -> tuple[Any, bytes]:
        """Returns the numeric columns, and a hash of the other columns and of the edges among the first rows."""
        digest = hashlib.sha256()
        if edges is not None:
            ends = np.sort(edges[["source", "target"]].to_numpy(np.int64), axis=1)
            digest.update(np.unique(ends[ends[:, 1] < self.rows] @ [self.rows, 1]).tobytes())
        if isinstance(X, pd.DataFrame):
            numeric = np.array([pd.api.types.is_numeric_dtype(kind) for kind in X.dtypes])
            digest.update(X.loc[:, ~numeric].to_csv(index=False).encode())
            X = X.loc[:, numeric].to_numpy(float, na_value=np.nan)
        numbers = X.astype(float)  # a copy
        np.nan_to_num(numbers.data if is_sparse(numbers) else numbers, copy=False, posinf=0, neginf=0)
        return numbers, digest.digest()

    def is_start_of(self, X: Any, edges: pd.DataFrame | None) -> bool:
        """Tells whether the first rows of X, and the edges among them, are this graph."""
        if X.shape[0] < self.rows:
            return False
        numbers, digest = self._summarise(X[: self.rows], edges)
        return digest == self.digest and np.allclose(numbers @ self.direction, self.sketch, rtol=1e-12, atol=1e-4)
