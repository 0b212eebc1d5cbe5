"""Ballast as a scikit-learn estimator."""

from __future__ import annotations

import hashlib
import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd

try:
    from scipy import sparse
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.metrics import accuracy_score
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data
except ImportError as error:
    raise ImportError("BallastClassifier needs scikit-learn 1.6 or later; install this package with its extra, [sklearn]") from error

from . import arrays, frames
from .binary import BallastWarning
from .inputs import Matrix, Table
from .model import train

_ID, _LABEL = "row of X", "class in y"  # names that no column of X is likely to have


class BallastClassifier(ClassifierMixin, BaseEstimator):
    """Classifies the nodes of a graph from their features and their neighbours.

    Each row of X is a node, labelled or not, and y is -1 where the class is unknown. The edges are a sparse adjacency
    matrix, or two rows of node numbers. X may be a DataFrame with categories, text, dates and blanks.

    Args:
        directed: Whether edges point from source to target.
        class_weight: "balanced" predicts a rare class more often, and leaves the probabilities calibrated.
        tune: Whether to try several settings. Without it, one linear model is fitted.
        refit: Whether to fit again on every label, after testing on a fifth of them.
        random_state: The seed of every random draw.
        n_jobs: The cores to compute on; by default all.
        options: Any other keywords of ballast.train, such as {"link": "card"}.

    Attributes:
        classes_: The classes, in the order of the columns of predict_proba.
        feature_importances_: Each column's share of what sets the classes apart. Near copies divide theirs equally.
        model_: The ballast.Model, whose classes are places in classes_. Its summary has the results of the test.
    """

    def __init__(
        self,
        *,
        directed: bool = False,
        class_weight: Literal["balanced"] | None = None,
        tune: bool = True,
        refit: bool = True,
        random_state: int | None = None,
        n_jobs: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.directed = directed
        self.class_weight = class_weight
        self.tune = tune
        self.refit = refit
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def fit(self, X: Table | Matrix, y: Any, edges: Matrix | None = None) -> BallastClassifier:
        """Learns from the known labels, and from the features and the edges of all nodes."""
        if self.class_weight not in (None, "balanced"):
            raise ValueError(f'class_weight must be None or "balanced", not {self.class_weight!r}')
        X = self._validate(X, reset=True)
        known = _known_labels(X, y)
        check_classification_targets(known)
        classes, codes = np.unique(known.tolist(), return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y needs two classes, but has {len(classes)} class(es) in {X.shape[0]} sample(s); -1 stands for no class")
        self._sparse, self._with_edges = sparse.issparse(X), edges is not None
        self._known = pd.Series(codes, known.index, dtype="Int64")
        tables = self._tables(X, edges)
        self._graph = _Fingerprint(X, tables["edges"])
        tables["nodes"] = tables["nodes"].assign(**{_LABEL: self._known})
        settings = self._general()
        settings.update(directed=self.directed, class_weight=self.class_weight, no_tune=not self.tune, refit=self.refit)
        settings.update({"seed": self.random_state, **(self.options or {})})
        self.model_ = train(id=_ID, label=_LABEL, **tables, **settings)
        self.classes_ = classes
        self.feature_importances_ = self._importances(tables)
        return self

    def predict_proba(self, X: Table | Matrix, edges: Matrix | None = None, y: Any = None) -> np.ndarray:
        """Returns each node's probabilities, in the order of classes_.

        If X and the edges begin with the graph that fit had, its labels may inform their neighbours. y gives more such labels.
        """
        table = self._predict(X, edges, y)
        chances = table.reindex(columns=[f"p_{code}" for code in range(len(self.classes_))], fill_value=0.0).to_numpy(float)
        return chances / chances.sum(axis=1, keepdims=True)

    def predict(self, X: Table | Matrix, edges: Matrix | None = None, y: Any = None) -> np.ndarray:
        """Returns each node's class. The arguments are those of predict_proba."""
        codes = self._predict(X, edges, y)["predicted"].to_numpy(int)
        return self.classes_[codes]

    def score(self, X: Table | Matrix, y: Any, sample_weight: Any = None, edges: Matrix | None = None) -> float:
        """Returns the accuracy on the nodes whose y is not -1. On the graph of fit it leaves out fit's labels, unless y has no others."""
        table = self._predict(X, edges, None)
        predicted = self.classes_[table["predicted"].to_numpy(int)]
        known = _known_labels(predicted, y)
        if table.attrs["is_same"] and not known.index.isin(self._known.index).all():
            known = known.drop(self._known.index, errors="ignore")
        weights = None if sample_weight is None else np.asarray(sample_weight)[known.index]
        return float(accuracy_score(known.tolist(), predicted[known.index], sample_weight=weights))

    def _validate(self, X: Any, *, reset: bool) -> Any:
        if frames.is_frame(X):
            return validate_data(self, frames.to_pandas("X", X).reset_index(drop=True), skip_check_array=True, reset=reset)
        X = validate_data(self, X, accept_sparse="csr", ensure_all_finite="allow-nan", reset=reset)
        if reset or self._sparse == sparse.issparse(X):
            return X
        return sparse.csr_array(X) if self._sparse else X.toarray()

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)]))

    def _tables(self, X: Any, edges: Matrix | None) -> dict[str, Any]:
        if isinstance(X, pd.DataFrame) or hasattr(self, "feature_names_in_"):
            tables = {"nodes": pd.DataFrame(X).set_axis(self._names(), axis=1).assign(**{_ID: range(X.shape[0])})}
        else:
            tables = arrays.features("X", X)
            tables["nodes"] = tables["nodes"].rename(columns={"id": _ID})
        return tables | {"edges": None if edges is None else arrays.edges("edges", edges, X.shape[0])}

    def _general(self) -> dict[str, Any]:
        """Returns the options that every command takes."""
        workers = self.n_jobs if self.n_jobs is not None and self.n_jobs > 0 else None
        return {"quiet": True, "workers": workers, "tables": (self.options or {}).get("tables")}

    def _predict(self, X: Any, edges: Matrix | None, y: Any) -> pd.DataFrame:
        check_is_fitted(self, "model_")
        if self._with_edges != (edges is not None):
            raise ValueError("the model was fitted with edges, so give edges= here too" if self._with_edges else "fit had no edges")
        X = self._validate(X, reset=False)
        tables = self._tables(X, edges)
        is_related = self._with_edges or "link" in (self.options or {})
        is_same = is_related and self._graph.begins(X, tables["edges"])
        if is_same:
            tables["nodes"] = tables["nodes"].assign(**{_LABEL: self._known})
        if y is not None:
            tables["add_labels"] = self._added_labels(_known_labels(X, y))
        table = self.model_.predict(**tables, new_graph=not is_same, **self._general())
        table.attrs["is_same"] = is_same
        return table

    def _added_labels(self, known: pd.Series) -> pd.DataFrame | None:
        codes = pd.Index(self.classes_).get_indexer(known)
        if (codes < 0).any():
            raise ValueError(f"y has the class {known[codes < 0].iloc[0]!r}, which fit did not see")
        return pd.DataFrame({"id": known.index, "label": codes}) if len(known) else None

    def _importances(self, tables: dict[str, Any]) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BallastWarning)  # training gave them, of the same data
            terms = self.model_.explain(**tables, **self._general())["importances"]
        places = {name.strip(): place for place, name in enumerate(self._names())}
        shares = np.zeros(self.n_features_in_)
        for term in terms:
            columns = [places[name] for name in term["columns"] if name in places]
            shares[columns] += term["share"] / max(1, len(columns))
        return shares / (shares.sum() or 1)


def _known_labels(X: Any, y: Any) -> pd.Series:
    """Returns the labels that are neither -1 nor blank, indexed by their rows."""
    if y is None:
        raise ValueError("BallastClassifier requires y to be passed, but the target y is None")
    y = column_or_1d(np.asarray(y, dtype=object if isinstance(y, list) else None), warn=True)
    check_consistent_length(X, y)
    labels = pd.Series(y).dropna()
    return labels[~labels.astype(object).isin([arrays.UNKNOWN, str(arrays.UNKNOWN)])].infer_objects()


class _Fingerprint:
    """Recognises a graph again. Numbers may differ by rounding, as those of a transformer's fit_transform and transform do."""

    def __init__(self, X: Any, edges: pd.DataFrame | None) -> None:
        self.rows = X.shape[0]
        digest = hashlib.sha256()
        if edges is not None:
            ends = np.sort(edges[["source", "target"]].to_numpy(np.int64), axis=1)
            digest.update(np.unique(ends[ends[:, 1] < self.rows] @ [self.rows, 1]).tobytes())
        if isinstance(X, pd.DataFrame):
            numeric = [pd.api.types.is_numeric_dtype(kind) for kind in X.dtypes]
            digest.update(X.loc[:, np.logical_not(numeric)].to_csv(index=False, header=False).encode() if not all(numeric) else b"")
            X = X.loc[:, numeric].to_numpy(float, na_value=np.nan)
        self.digest = digest.digest()
        direction = np.random.default_rng(0).normal(size=X.shape[1])
        self.sketch = np.nan_to_num((X if sparse.issparse(X) else np.nan_to_num(X)) @ direction)

    def begins(self, X: Any, edges: pd.DataFrame | None) -> bool:
        """Tells whether the first rows of X, and the edges among them, are this graph."""
        if X.shape[0] < self.rows:
            return False
        other = _Fingerprint(X[: self.rows], edges)
        return other.digest == self.digest and np.allclose(other.sketch, self.sketch, rtol=0, atol=1e-4 * self.sketch.std())
