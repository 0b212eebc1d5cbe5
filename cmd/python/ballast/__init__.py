"""Label the nodes of a graph from DataFrames, and certify the error. The work is done by the ballast command."""

from .binary import BallastError, BallastWarning
from .model import Model, inspect, load, train
from .report import Report

__all__ = ["BallastError", "BallastWarning", "Model", "Report", "inspect", "load", "train"]
