"""LightGBM with neighbour aggregates, on a folder of tables. Usage: peer.py FOLDER COLUMNS SEED.

COLUMNS is "labelled" if nearby training labels are features, "earlier" if the column "arose" has
the nodes' times and no later node is a neighbour, and otherwise "unlabelled".
Without neighbours it is "own", or "codes" to add the counts and shares of codes and their pairs.
Prints the test accuracy, or for two classes the ROC AUC, and the processor seconds, with reading.
"""

import itertools
import json
import sys
import time
from pathlib import Path
from typing import TypeAlias

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import roc_auc_score

Rows: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

COMPONENTS, MOST_RAW_COUNTS, PARTS = 64, 256, 10
MANY_LEVELS, MOST_LEVELS, MOST_PAIRED = 17, 128, 8


def read(folder: Path, name: str) -> pd.DataFrame | None:
    paths = list(folder.glob(name + ".csv*"))
    if not paths:
        return None
    return pd.read_csv(paths[0], keep_default_na=False, na_values=[""], dtype={key: str for key in ("id", "source", "target", "feature")})


def adjacency(ids: pd.Index, edges: pd.DataFrame, times: Rows) -> sparse.csr_matrix:
    """Each node's neighbours, but for those with a later time."""
    source, target = ids.get_indexer(edges["source"]), ids.get_indexer(edges["target"])
    node, neighbour = np.append(source, target), np.append(target, source)
    kept = times[neighbour] <= times[node]
    links = sparse.csr_matrix((np.ones(kept.sum()), (node[kept], neighbour[kept])), shape=(len(ids), len(ids)))
    return (links > 0).astype(np.float64)


def count_columns(ids: pd.Index, counts: pd.DataFrame) -> tuple[Rows, Rows]:
    """The principal components of the TF-IDF rows, and the counts themselves if they are few."""
    columns, names = pd.factorize(counts["feature"])
    matrix = sparse.csr_matrix((counts["value"], (ids.get_indexer(counts["id"]), columns)), shape=(len(ids), len(names)))
    components = TruncatedSVD(min(COMPONENTS, len(names) - 1), random_state=0).fit_transform(TfidfTransformer().fit_transform(matrix))
    return components, matrix[:, : len(names) if len(names) <= MOST_RAW_COUNTS else 0].toarray()


def extremes(links: sparse.csr_matrix, numbers: Rows) -> list[Rows]:
    """The least and the greatest of each column among a node's neighbours."""
    linked = np.diff(links.indptr) > 0
    found = []
    for reduction in (np.fmin, np.fmax):
        rows = np.full(numbers.shape, np.nan)
        rows[linked] = reduction.reduceat(numbers[links.indices], links.indptr[:-1][linked])
        found.append(rows)
    return found


def label_shares(mean: sparse.csr_matrix, known: Rows) -> Rows:
    """Known labels one and two steps away. A node's own tenth of them is hidden from the second step."""
    part = np.random.default_rng(0).integers(PARTS, size=len(known))
    far = np.zeros(known.shape)
    for hidden in range(PARTS):
        far[part == hidden] = (mean @ (mean @ (known * (part != hidden)[:, None])))[part == hidden]
    return np.hstack([mean @ known, far])


def code_columns(codes: pd.DataFrame, known: Rows, seed: int) -> Rows:
    """The number of other training rows with a node's value, and the classes' shares among those outside its tenth."""
    part = np.random.default_rng(seed).integers(PARTS, size=len(known))
    value = codes.groupby(list(codes.columns), dropna=False).ngroup().to_numpy()
    sums = np.zeros((value.max() + 1, PARTS, known.shape[1]))
    np.add.at(sums, (value, part), known)
    total = sums.sum(1)[value]
    visible = total - sums[value, part] * known.sum(1, keepdims=True)
    shares = (visible + 2 * known.sum(0) / known.sum()) / (visible.sum(1, keepdims=True) + 2)
    return np.hstack([(total - known).sum(1, keepdims=True), shares[:, 1:] if known.shape[1] == 2 else shares])


def own_features(nodes: pd.DataFrame, known: Rows | None, seed: int) -> Rows:
    """The numbers and the levels, one-hot. With known labels, a category of many levels is a code instead."""
    columns = nodes.drop(columns=["id", "label", "split", "graph"], errors="ignore")
    categories = columns.select_dtypes(exclude="number")
    sizes = categories.nunique().sort_values(ascending=False)
    found = [columns.select_dtypes("number").to_numpy(np.float64)]
    if known is not None:
        codes = list(sizes.index[sizes >= MANY_LEVELS])
        for names in [*itertools.combinations(codes, 1), *itertools.combinations(codes[:MOST_PAIRED], 2)]:
            found.append(code_columns(categories[list(names)], known, seed))
        categories = categories.drop(columns=codes)
    for name in categories.columns:
        column = categories[name]
        found += [(column == level).to_numpy(np.float64)[:, None] for level in column.value_counts().index[:MOST_LEVELS]]
    return np.hstack(found)


def features(nodes: pd.DataFrame, links: sparse.csr_matrix, counts: pd.DataFrame | None, known: Rows | None) -> Rows:
    ids = pd.Index(nodes["id"])
    columns = nodes.drop(columns=["id", "label", "split", "graph"], errors="ignore")
    numbers = columns.select_dtypes("number").to_numpy(np.float64)
    levels = [pd.factorize(column)[0][:, None] for _, column in columns.select_dtypes(exclude="number").items()]
    degree = np.asarray(links.sum(1))
    mean = sparse.csr_matrix(links.multiply(1 / np.maximum(degree, 1)))
    components, raw = count_columns(ids, counts) if counts is not None else (numbers[:, :0], numbers[:, :0])
    own = np.hstack([numbers, components, np.log1p(degree)])
    near = mean @ np.nan_to_num(own)
    shares = [] if known is None else [label_shares(mean, known)]
    return np.hstack([own, raw, *levels, near, mean @ near, *extremes(links, numbers), *shares])


def fit(x: Rows, y: NDArray[np.int64], train: Mask, validation: Mask, seed: int) -> lightgbm.LGBMClassifier:
    trees = lightgbm.LGBMClassifier(n_estimators=2000, learning_rate=0.05, colsample_bytree=0.5, subsample=0.8, subsample_freq=1,
                                    n_jobs=1, verbose=-1, random_state=seed or None)
    return trees.fit(x[train], y[train], eval_set=[(x[validation], y[validation])], callbacks=[lightgbm.early_stopping(30, verbose=False)])


def main(folder: Path, columns: str, seed: int) -> None:
    started = time.process_time()
    nodes, edges, counts = (read(folder, name) for name in ("nodes", "edges", "features"))
    assert nodes is not None
    y, classes = pd.factorize(nodes["label"], sort=True)
    train, validation, test = ((nodes["split"] == name).to_numpy() & (y >= 0) for name in ("train", "val", "test"))
    if not validation.any():
        validation = train & (np.random.default_rng(0).random(len(y)) < 0.2)
        train &= ~validation
    validation &= np.isin(y, y[train])
    known = np.eye(len(classes))[y] * train[:, None] if columns in ("labelled", "codes") else None
    if columns in ("own", "codes"):
        x = own_features(nodes, known, seed)
    else:
        assert edges is not None
        times = nodes.pop("arose").to_numpy() if columns == "earlier" else np.zeros(len(nodes))
        x = features(nodes, adjacency(pd.Index(nodes["id"]), edges, times), counts, known)
    trees = fit(x, y, train, validation, seed)
    score = roc_auc_score(y[test], np.asarray(trees.predict_proba(x[test]))[:, 1]) if len(classes) == 2 else np.mean(trees.predict(x[test]) == y[test])
    print(json.dumps({"score": float(score), "seconds": time.process_time() - started}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
