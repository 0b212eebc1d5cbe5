"""Label the nodes of a graph, and certify the error. The work is done by the ballast command, which this package carries."""

import importlib
from typing import TYPE_CHECKING, Any

from .binary import BallastError, BallastWarning
from .ledger import report_ledger
from .model import Model, inspect, load, train
from .predictions import Predictions, certify
from .report import Report

if TYPE_CHECKING:
    from .estimator import BallastClassifier as BallastClassifier

__all__ = ["BallastError", "BallastWarning", "Model", "Predictions", "Report", "certify", "inspect", "load", "report_ledger", "train"]


def __getattr__(name: str) -> Any:
    """Imports what needs pyspark or scikit-learn when it is first used, since those are optional."""
    if name == "spark":
        return importlib.import_module("ballast.spark")
    if name == "BallastClassifier":
        return importlib.import_module("ballast.estimator").BallastClassifier
    raise AttributeError(f"module 'ballast' has no attribute {name!r}")
