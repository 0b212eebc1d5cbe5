"""A small graph for the tests."""

import numpy as np
import pandas as pd


def planted(size: int = 900, classes: int = 3) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Returns nodes, edges and the true classes. The ids are out of order, and a third of the labels are hidden."""
    random = np.random.default_rng(1)
    truth = np.arange(size) % classes
    ids = random.permutation(size) * 7 + 3
    nodes = pd.DataFrame({"id": ids, "label": pd.Series(truth, dtype="Int64").mask(random.random(size) < 1 / 3)})
    for column in range(classes):
        nodes[f"x{column}"] = 3 * (truth == column) + random.normal(size=size)
    source = random.integers(size, size=2 * size)
    target = (source + classes * random.integers(1, size // classes, size=2 * size)) % size
    return nodes, pd.DataFrame({"source": ids[source], "target": ids[target]}), truth
