"""Ballast as a scikit-learn estimator."""

from __future__ import annotations

import re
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
from .binary import BallastWarning, warn_caller
from .fingerprint import Fingerprint
from .inputs import Matrix, Table
from .model import train

_ID, _LABEL = "row of X", "class in y"  # names that no column of X is likely to have
_ROLE = re.compile(r"split|graph\W*_*(id)?|(train|val|test)\W*_*mask|", re.IGNORECASE)  # a name that would make a column no feature
_OF_LABELS = {"id", "label", "labels", "add_labels", "positive", "same_class", "unlabelled", "unlabelled_as"}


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
        random_state: int | np.random.RandomState | None = None,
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
        settings = self._settings()
        X = self._validate(X, reset=True)
        known = _known_labels(X, y)
        check_classification_targets(known)
        classes, codes = np.unique(known.tolist(), return_inverse=True)
        if len(classes) < 2:
            raise ValueError(f"y needs two classes, but has {len(classes)} class(es) in {X.shape[0]} sample(s); -1 stands for no class")
        self._sparse, self._with_edges = sparse.issparse(X), edges is not None
        if not self._is_relational() and len(known) < pd.notna(np.asarray(y)).sum():
            warn_caller("the rows whose y is -1 are taken to have no label; if -1 is a class, number the classes from 0")
        self._known = pd.Series(codes, known.index, dtype="Int64")
        tables = self._tables(X, edges)
        self._graph = Fingerprint(X, tables["edges"])
        tables["nodes"] = tables["nodes"].assign(**{_LABEL: self._known})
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
        """Returns the accuracy on the nodes whose y is not -1. It leaves out the labels that fit had, unless y has no others."""
        predicted = self.predict(X, edges)
        known = _known_labels(predicted, y)
        repeated = known.index.intersection(self._known.index)
        agrees = (known[repeated].to_numpy() == self.classes_[self._known[repeated].to_numpy(int)]).all()
        if agrees and len(predicted) >= self._graph.rows and len(repeated) < len(known):
            known = known.drop(repeated)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known.index]
        return float(accuracy_score(known.tolist(), predicted[known.index], sample_weight=weights))

    def _settings(self) -> dict[str, Any]:
        """Checks the parameters, and returns them as keywords of train."""
        options, seed = self.options or {}, self.random_state
        if self.class_weight not in (None, "balanced"):
            raise ValueError(f'class_weight must be None or "balanced", not {self.class_weight!r}')
        if refused := _OF_LABELS.intersection(options):
            raise ValueError(f"options cannot have {min(refused)}, since the rows of X are the nodes and y alone gives their classes")
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31 - 1)
        settings = {"directed": self.directed, "class_weight": self.class_weight, "no_tune": not self.tune, "refit": self.refit}
        return {**self._common_options(), **settings, "seed": seed, **options}

    def _validate(self, X: Any, *, reset: bool) -> Any:
        if frames.is_frame(X):
            return validate_data(self, frames.to_pandas("X", X).reset_index(drop=True), skip_check_array=True, reset=reset)
        X = validate_data(self, X, accept_sparse="csr", ensure_all_finite="allow-nan", reset=reset)
        if reset or self._sparse == sparse.issparse(X):
            return X
        return sparse.csr_array(X) if self._sparse else X.toarray()

    def _names(self) -> list[str]:
        """Returns what the model calls the columns of X."""
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)])
        chosen = [(self.options or {}).get(role) for role in ("split", "graph")]
        return [f"column {name}" if _ROLE.fullmatch(name.strip()) and name not in chosen else name for name in names]

    def _tables(self, X: Any, edges: Matrix | None) -> dict[str, Any]:
        if isinstance(X, pd.DataFrame) or hasattr(self, "feature_names_in_"):
            tables = {"nodes": pd.DataFrame(X).set_axis(self._names(), axis=1).assign(**{_ID: range(X.shape[0])})}
        else:
            tables = arrays.features("X", X)
            tables["nodes"] = tables["nodes"].rename(columns={"id": _ID})
        return tables | {"edges": None if edges is None else arrays.edges("edges", edges, X.shape[0])}

    def _common_options(self) -> dict[str, Any]:
        workers = self.n_jobs if self.n_jobs is not None and self.n_jobs > 0 else None
        return {"quiet": True, "workers": workers, "tables": (self.options or {}).get("tables")}

    def _is_relational(self) -> bool:
        return self._with_edges or "link" in (self.options or {})

    def _predict(self, X: Any, edges: Matrix | None, y: Any) -> pd.DataFrame:
        check_is_fitted(self, "model_")
        if self._with_edges != (edges is not None):
            raise ValueError("the model was fitted with edges, so give edges= here too" if self._with_edges else "fit had no edges")
        X = self._validate(X, reset=False)
        tables = self._tables(X, edges)
        is_same = self._is_relational() and self._graph.is_start_of(X, tables["edges"])
        if is_same:
            tables["nodes"] = tables["nodes"].assign(**{_LABEL: self._known})
        if y is not None:
            tables["add_labels"] = self._added_labels(_known_labels(X, y))
        return self.model_.predict(**tables, new_graph=not is_same, **self._common_options())

    def _added_labels(self, known: pd.Series) -> pd.DataFrame | None:
        codes = pd.Index(self.classes_).get_indexer(known)
        if (codes < 0).any():
            raise ValueError(f"y has the class {known[codes < 0].iloc[0]!r}, which fit did not see")
        return pd.DataFrame({"id": known.index, "label": codes}) if len(known) else None

    def _importances(self, tables: dict[str, Any]) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", BallastWarning)  # training gave them, of the same data
            terms = self.model_.explain(**tables, **self._common_options())["importances"]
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
    y = column_or_1d(np.asarray(arrays.as_labels(y)), warn=True)
    check_consistent_length(X, y)
    return arrays.known_labels(y)
