"""Label the nodes of a graph from DataFrames, and certify the error. The work is done by the ballast command."""

import importlib
from types import ModuleType

from .binary import BallastError, BallastWarning
from .ledger import report_ledger
from .model import Model, inspect, load, train
from .report import Report

__all__ = ["BallastError", "BallastWarning", "Model", "Report", "inspect", "load", "report_ledger", "train"]


def __getattr__(name: str) -> ModuleType:
    """Imports ballast.spark when it is first used, since pyspark is optional."""
    if name != "spark":
        raise AttributeError(f"module 'ballast' has no attribute {name!r}")
    return importlib.import_module("ballast.spark")
