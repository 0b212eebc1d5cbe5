"""Saves the small graph of the tests with pandas, PyArrow, NumPy, SciPy and networkx.

Run it in this folder. The files show what those libraries really write.
"""
import decimal
import os

import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse

nodes = pd.DataFrame({
    "id": list("abcdef"),
    "label": ["café", "fraud", "café", "fraud", None, "café"],
    "split": ["train", "train", "val", "test", None, "test"],
    "age": [31.5, -2, None, 1250.25, 7, 0.5],
    "region": ["north", "south", "north", None, "south east", "south"],
})
edges = pd.DataFrame({"source": list("abcae"), "target": list("bcddf"), "weight": [1, 2.5, 1, 4, 1]})

os.makedirs("parquet", exist_ok=True)
nodes.astype({"region": "category", "age": "float32"}).set_axis([5, 3, 1, 0, 2, 9]).to_parquet("parquet/nodes.parquet")
edges.to_parquet("parquet/edges.parquet", compression="zstd")
pd.DataFrame({
    "id": np.array([2**64 - 1, 7], dtype="uint64"),
    "label": [True, False],
    "price": [decimal.Decimal("-12.50"), decimal.Decimal("0.03")],
    "vector": [[0.5, 1.0], [2.0, -3.0]],
    "tags": [["x"], ["y", "z"]],
}).to_parquet("types.parquet", compression=None)

graph = nx.from_pandas_edgelist(edges, edge_attr="weight")
for row in nodes.rename(columns={"label": "class"}).to_dict("records"):
    graph.add_node(row.pop("id"), **{name: value for name, value in row.items() if not pd.isna(value)})
nx.write_gml(graph, "networkx.gml")
nx.write_graphml(graph, "networkx.graphml")
nx.write_edgelist(graph, "networkx.edgelist")

pairs = np.array([[0, 1], [1, 2], [3, 2]])
masks = np.asfortranarray([[[1, 0, 0, 0], [0, 0, 1, 1]], [[0, 1, 0, 0], [1, 0, 0, 0]], [[0, 0, 1, 0], [0, 1, 0, 0]]], dtype=bool)
np.savez_compressed(
    "dense.npz", edges=pairs, node_labels=np.array([0, 1, 1, 0], dtype=">i4"),
    node_features=np.array([[0.5, 1], [-2, 3], [np.nan, 5], [0.25, 7]], dtype="float16"),
    **{side + "_masks": np.asfortranarray(mask) for side, mask in zip(["train", "val", "test"], masks)})
np.savez("geometric.npz", edge_index=pairs.T, y=np.eye(2)[[0, 1, 1, 0]], x=np.array([[0.1], [2], [3], [4]], dtype="float32"))
matrices = {
    "adj": scipy.sparse.csr_matrix((np.ones(3), pairs.T), shape=(4, 4)),
    "attr": scipy.sparse.csr_matrix(np.array([[1, 0, 0], [0, 0, 2], [0, 0, 0], [3, 0, 1]], dtype="float32")),
}
np.savez(
    "sparse.npz", labels=np.array([0, 1, 1, 0], dtype="int8"), class_names=np.array(["café", "fraud"]),
    node_names=np.array(list("pqrs"), dtype=object),
    **{f"{name}_{part}": getattr(matrix, part) for name, matrix in matrices.items() for part in ("data", "indices", "indptr", "shape")})
np.savez("pickled.npz", edges=pairs, labels=np.array(["a", "b", None, "a"], dtype=object))
