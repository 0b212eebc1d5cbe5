"""Label the nodes of a graph from DataFrames, and certify the error. The work is done by the ballast command."""

from .binary import BallastError, BallastWarning
from .model import Model, load

__all__ = ["BallastError", "BallastWarning", "Model", "load"]
