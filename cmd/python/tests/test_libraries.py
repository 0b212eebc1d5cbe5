"""Other libraries' objects give what pandas gives."""

import inspect
import json

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from graphs import planted
from scipy import sparse

import ballast

NODES, EDGES, TRUTH = planted()
ROWS = pd.Index(NODES["id"]).get_indexer(EDGES.to_numpy().ravel()).reshape(-1, 2).T
X, Y = NODES[["x0", "x1", "x2"]].to_numpy(), NODES["label"].fillna(-1).to_numpy(int)
SPLIT = np.where(Y < 0, "", np.array(["train", "val", "test", "train"])[np.arange(len(Y)) % 4])


@pytest.fixture(scope="module")
def model():
    return ballast.train(NODES, EDGES, no_tune=True)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas, duckdb.from_df])
def test_a_frame_comes_back_in_its_kind(model, convert):
    nodes, edges = convert(NODES), convert(EDGES)
    trained = ballast.train(nodes, edges, no_tune=True)
    assert trained.content == model.content
    for options in {}, {"max_error": 0.1, "coverage": 0.9}:
        table, expected = trained.predict(nodes, edges, **options), model.predict(NODES, EDGES, **options)
        assert type(table) is type(nodes)
        assert pa.table(table).to_pylist() == pa.Table.from_pandas(expected, preserve_index=False).to_pylist()
    if isinstance(table, pa.Table):
        assert json.loads(table.schema.metadata[b"certificates"]) == expected.attrs["certificates"]
    elif isinstance(table, pl.DataFrame):
        assert table.attrs == expected.attrs


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["0", "1", "2"]), pl.UInt8])
def test_polars_types_an_audit_and_a_stream(kind, tmp_path):
    nodes = pl.from_pandas(NODES).with_columns(pl.col("id").cast(str), pl.col("label").cast(str).cast(kind), tags=["a", "b"])
    edges = pl.from_pandas(EDGES).cast(pl.String)
    trained = ballast.train(nodes.drop("tags"), edges, no_tune=True)
    table = trained.predict(nodes, edges, among=nodes.head(9).select("id"))
    assert table["id"].equals(nodes["id"][:9])
    assert table["predicted"].dtype == kind or kind == pl.Enum and table["predicted"].dtype == pl.Categorical

    truth = dict(zip(nodes["id"], TRUTH.tolist(), strict=True))
    audit = trained.sample(nodes, edges, size=40).with_columns(label=pl.col("id").replace_strict(truth))
    assert trained.certify(nodes, edges, audit=audit)["certificates"][0]["inputs"]["sample"] == 40
    actions = trained.stream(nodes, edges, ledger=tmp_path / "ledger", max_error=0.1)
    assert set(actions["id"]) == set(nodes.filter(pl.col("label").is_null())["id"])
    assert actions.attrs["status"]["rows"] == len(actions)


def test_what_is_no_table():
    with pytest.raises(TypeError, match="nodes must be .* not polars.LazyFrame; collect it"):
        ballast.train(pl.from_pandas(NODES).lazy(), EDGES)
    with pytest.raises(TypeError, match="edges must be a path or a DataFrame"):
        ballast.train(NODES, EDGES["source"])
    with pytest.raises(TypeError, match="the column 'x0' has a type"):
        ballast.train(pl.from_pandas(NODES).cast({"x0": pl.Int128}), EDGES)
    with pytest.raises(ValueError, match="two columns named 'id'"):
        ballast.train(pa.table([[1], [2.5]], ["id", "id"]))
    assert ballast.inspect(NODES.assign(edge_index=NODES["x0"], tocoo=NODES["x1"]), EDGES)["features"] == 5


def test_a_duration_from_duckdb():
    nodes = duckdb.from_df(NODES).select("*, to_minutes((id % 5 + 4)::int * 30) as wait")
    terms = ballast.train(nodes, EDGES, no_tune=True).explain(nodes, EDGES, node=10)["contributions"]
    assert [term["value"] for term in terms if term["name"] == "wait"] == ["2 hours"]


def as_networkx(kind=nx.MultiGraph):
    graph = kind()
    graph.add_nodes_from((row.pop("id"), {k: v for k, v in row.items() if v is not None}) for row in NODES.to_dict("records"))
    graph.add_edges_from(EDGES.itertuples(index=False))
    return graph


def test_networkx(model):
    graph = as_networkx()
    assert ballast.train(graph, no_tune=True).content == model.content
    table = model.predict(graph)
    assert list(table.index) == list(table["id"]) == list(graph)
    assert list(table["p_0"]) == list(model.predict(NODES, EDGES)["p_0"])

    paired = nx.relabel_nodes(graph, lambda node: ("a", node))
    nx.set_node_attributes(paired, object(), "owner")
    trained, some = ballast.train(paired, ignore="owner", no_tune=True), list(paired)[:3]
    table = trained.predict(paired)
    assert list(table["id"]) == list(paired) and (table["predicted"] == TRUTH).mean() > 0.9
    assert list(trained.predict(paired, among=some)["id"]) == some
    assert trained.explain(paired, node=some[0])["predicted"] == table["predicted"].iloc[0]


def test_a_networkx_graph_keeps_its_directions():
    directed = ballast.train(as_networkx(nx.MultiDiGraph), no_tune=True)
    assert directed.content == ballast.train(NODES, EDGES, directed=True, no_tune=True).content
    with pytest.raises(ballast.BallastError, match="direct"):
        directed.predict(as_networkx())


@pytest.mark.parametrize(("name", "value"), [("owner", object()), ("x0", "high"), ("id", 0)])
def test_an_attribute_that_is_no_column_is_named(name, value):
    graph = as_networkx()
    graph.nodes[NODES["id"][5]][name] = value
    with pytest.raises((TypeError, ValueError), match=f"the node attribute '{name}'"):
        ballast.train(graph)


@pytest.fixture(scope="module")
def by_rows():
    """The predictions for the same graph as tables, with the rows' numbers as ids."""
    tables = NODES.assign(id=range(len(NODES)), split=SPLIT), pd.DataFrame(ROWS.T, columns=["source", "target"])
    return ballast.train(*tables, no_tune=True).predict(*tables, max_error=0.1)


def test_numpy_and_scipy(by_rows):
    for matrix in X, sparse.csr_matrix(X):
        trained = ballast.train(matrix, ROWS, labels=Y, split=SPLIT, no_tune=True)
        pd.testing.assert_frame_equal(trained.predict(matrix, ROWS, labels=Y, split=SPLIT, max_error=0.1), by_rows)
    once = np.unique(ROWS, axis=1)
    adjacency = sparse.coo_array((np.ones(once.shape[1]), once), shape=(len(X), len(X)))
    pd.testing.assert_frame_equal(*(ballast.train(X, edges, labels=Y, no_tune=True).predict(X, edges) for edges in (once, adjacency)))
    with pytest.raises(TypeError, match="the rows of an array have none"):
        trained.stream(X, ROWS, ledger="unused", max_error=0.1)


def test_pytorch_geometric(by_rows):
    torch, Data = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data").Data
    masks = {f"{name}_mask": torch.tensor(SPLIT == name) for name in ("train", "val", "test")}
    data = Data(x=torch.tensor(X, requires_grad=True), edge_index=torch.tensor(ROWS), y=torch.tensor(Y)[:, None], **masks)
    result = ballast.train(data, no_tune=True).predict(data, max_error=0.1)
    assert isinstance(result, Data) and result.predicted.tolist() == list(by_rows["predicted"])
    assert result.accepted.tolist() == list(by_rows["accepted"].fillna(False)) and result.covered.tolist() == list(Y < 0)
    bound = ballast.certify(result.probabilities, data, max_error=0.1)["certificates"][-1]["risk_bound"]
    assert bound == result.certificates[0]["risk_bound"]

    for name, value in {"y": torch.zeros(len(X), 2), "edge_weight": torch.ones(3), "test_mask": torch.arange(len(X))}.items():
        with pytest.raises(ValueError, match=f"data.{name}"):
            ballast.train(data.clone().update({name: value}))
    with pytest.raises(TypeError, match="HeteroData"):
        ballast.train(data.to_heterogeneous())


def test_a_model_remembers_the_attributes_that_it_read():
    torch, geometric = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data")
    masks = {f"{name}_mask": torch.tensor(np.c_[np.roll(SPLIT, 1), SPLIT] == name) for name in ("train", "val", "test")}
    data = geometric.Data(x=torch.tensor(X), edge_index=torch.tensor(ROWS), y=torch.zeros(len(X)), kind=torch.tensor(TRUTH + 1), **masks)
    data.card = torch.tensor(TRUTH + 3 * (np.arange(len(X)) // 30))
    trained = ballast.train(data, label="kind", link="card", split_index=1, no_tune=True)
    assert trained.evaluate(data) == trained.summary["test"] and trained.summary["test"]["nodes"] == (SPLIT == "test").sum()
    result = trained.predict(geometric.Batch.from_data_list([data]))
    assert result.classes == [0, 1, 2, 3] and result.probabilities.argmax(dim=1).equal(result.predicted)


def test_a_model_remembers_the_attribute_of_the_graphs():
    torch, geometric = pytest.importorskip("torch"), pytest.importorskip("torch_geometric.data")
    pairs = torch.arange(len(X)).reshape(-1, 2).T
    data = geometric.Data(x=torch.tensor(X), edge_index=pairs, y=torch.tensor(TRUTH), part=torch.arange(len(X)) // 6)
    trained = ballast.train(data, graph="part", no_tune=True)
    assert trained.certify(data)["certificates"][0]["inputs"]["method"] == "by-graph"


def test_another_models_predictions():
    nodes = NODES.assign(split=SPLIT)
    chances = np.exp(X) / np.exp(X).sum(axis=1, keepdims=True)
    table = pd.DataFrame(chances, columns=["p_0", "p_1", "p_2"]).assign(id=NODES["id"]).sample(frac=1, random_state=0)
    found = ballast.certify(table, nodes, EDGES)["certificates"][0]
    assert found["valid"] and "never saw their labels" in found["claim"]
    assert found["inputs"]["errors"] == (chances.argmax(axis=1) != TRUTH)[SPLIT == "test"].sum()
    assert ballast.certify(chances, X, labels=Y, split=SPLIT)["certificates"][0]["risk_bound"] == found["risk_bound"]
    assert list(ballast.Predictions(pl.from_pandas(table)).predict(nodes)["predicted"]) == list(chances.argmax(axis=1))

    assert "the data has no split" in ballast.certify(table, NODES, EDGES)["certificates"][0]["claim"]
    with pytest.raises(TypeError, match="these nodes have ids"):
        ballast.certify(chances, nodes)
    with pytest.raises(ballast.BallastError, match="^probabilities.parquet.* is repeated"):
        ballast.certify(pd.concat([table, table[:1]]), nodes)


@pytest.mark.parametrize("function", [ballast.train, ballast.certify, *(getattr(ballast.Model, name) for name in ("predict", "stream"))])
def test_keywords_have_types_and_descriptions(function):
    keywords = [each for each in inspect.signature(function).parameters.values() if each.kind == each.KEYWORD_ONLY]
    assert keywords and all(each.annotation != each.empty and f" {each.name}: " in function.__doc__ for each in keywords)
