"""Ids and classes come back as they went in."""

import datetime
import decimal
import uuid

import pandas as pd
import pyarrow as pa
import pytest
from graphs import planted

import ballast

IDS = {
    "int32": lambda ids: ids.astype("int32"),
    "beyond a float": lambda ids: ids.astype("uint64") + 2**63,
    "nullable": lambda ids: ids.astype("Int64"),
    "arrow": lambda ids: ids.astype("int64[pyarrow]"),
    "float": lambda ids: ids / 2,
    "digits": lambda ids: ids.astype(str),
    "leading zeros": lambda ids: ids.map("{:08}".format).astype(object),
    "formula": lambda ids: ids.map("=é,\"{}".format),
    "guarded": lambda ids: ids.map("'={}".format),
    "padded": lambda ids: ids.map(" n{} ".format),
    "category": lambda ids: ids.astype("category"),
    "decimal": lambda ids: ids.map(decimal.Decimal),
    "cents": lambda ids: ids.map(lambda n: decimal.Decimal(f"{n}.50")),
    "uuid": lambda ids: ids.map(lambda n: uuid.UUID(int=n)),
    "bytes": lambda ids: ids.map(lambda n: b"\xff" + n.to_bytes(4, "big")),
    "readable bytes": lambda ids: ids.map(lambda n: b"n%d" % n),
    "date": lambda ids: ids.map(lambda n: datetime.date(2000, 1, 1) + datetime.timedelta(n)),
    "instant": lambda ids: pd.to_datetime(ids * 1001, unit="ms", utc=True).dt.tz_convert("Asia/Tokyo"),
}

CLASSES = {
    "int": ([5, -7], "Int8"),
    "float": ([0.0, 1.0], "float64"),
    "fraction": ([0.1, 2.5], "float32"),
    "boolean": ([False, True], "boolean"),
    "boolean objects": ([False, True], object),
    "digits": (["0", "1"], object),
    "decimal text": (["1.0", "2.0"], object),
    "decomposed": (["e\u0301", "a|b "], "string"),
    "ordered": (["low", "high"], pd.CategoricalDtype(["low", "middle", "high"], ordered=True)),
    "numbered categories": ([2, 1], "category"),
}


@pytest.fixture(scope="module")
def model():
    nodes, edges, _ = planted()
    return ballast.train(nodes, edges, no_tune=True)


@pytest.mark.parametrize("kind", IDS)
def test_ids(model, kind):
    if kind == "uuid" and not hasattr(pa, "uuid"):
        pytest.skip("this PyArrow has no UUIDs")
    nodes, edges, truth = planted()
    nodes["id"] = IDS[kind](nodes["id"])
    edges = edges.apply(IDS[kind])
    table = model.predict(nodes, edges, evidence="none", new_graph=True)
    pd.testing.assert_series_equal(table["id"], nodes["id"])
    assert (table["predicted"] == truth).mean() > 0.9
    node = edges["source"].iloc[0]
    explained = model.explain(nodes, edges, node=node, evidence="none", new_graph=True)
    assert explained["node"] == node
    assert edges["target"].iloc[0] in [term.get("neighbour") for term in explained["contributions"]]


@pytest.mark.parametrize("kind", CLASSES)
def test_classes(kind, tmp_path):
    classes, dtype = CLASSES[kind]
    nodes, edges, truth = planted(classes=2)
    expected = pd.Series([classes[at] for at in truth], dtype=dtype)
    nodes["status"] = expected.mask(nodes.pop("label").isna())
    trained = ballast.train(nodes, edges, label="status", no_tune=True, positive="2" if kind == "decimal text" else classes[1])
    assert trained.summary["test"]["positive"] == pytest.approx(classes[1])
    trained.save(tmp_path / "m")
    unlabelled = trained.predict(nodes.drop(columns="status"), edges, evidence="none")
    for table in unlabelled, ballast.load(tmp_path / "m").predict(nodes, edges):
        assert table["predicted"].dtype == nodes["status"].dtype
        assert (table["predicted"] == expected).mean() > 0.9


def test_a_loaded_model_without_labels(model, tmp_path):
    nodes, edges, _ = planted()
    model.save(tmp_path / "m")
    for class_type, expected in (None, [0, 1, 2]), (str, ["0", "1", "2"]), (float, [0.0, 1.0, 2.0]):
        table = ballast.load(tmp_path / "m", class_type=class_type).predict(nodes.drop(columns="label"), edges, evidence="none")
        assert repr(sorted(set(table["predicted"].tolist()))) == repr(expected)
    with pytest.raises(ballast.BallastError, match="do not fit"):
        ballast.load(tmp_path / "m", class_type=bool)


@pytest.mark.filterwarnings("ignore::ballast.BallastWarning")
def test_a_class_of_another_type_leaves_all_as_text():
    nodes, edges, _ = planted()
    assert ballast.train(nodes, edges, no_tune=True, same_class={2: "other"}).classes == ["0", "1", "other"]


@pytest.mark.parametrize("name", ["id", "account_id", None])
def test_ids_in_the_index(model, name):
    nodes, edges, _ = planted()
    expected = model.predict(nodes, edges)
    table = model.predict(nodes.set_index("id").rename_axis(name), edges)
    pd.testing.assert_frame_equal(table.reset_index(drop=True), expected)
    assert list(table.index) == list(nodes["id"])


@pytest.mark.filterwarnings("ignore::ballast.BallastWarning")
def test_one_new_node(model):
    nodes, _, truth = planted()
    node = nodes.iloc[[4]].assign(split="test")
    for given in node, node.drop(columns="label"), node.set_index("id"):
        table = model.predict(given, new_graph=True)
        assert table[["id", "predicted"]].to_numpy().tolist() == [[node["id"].item(), truth[4]]]


def test_ids_that_number_the_rows():
    nodes, edges, _ = planted()
    edges = edges.apply(pd.Index(nodes.pop("id")).get_indexer)
    table = ballast.train(nodes, edges, no_tune=True).predict(nodes, edges)
    assert list(table["id"]) == list(range(len(nodes)))


def test_the_index_of_shuffled_rows_is_kept_and_is_no_feature(model):
    nodes, edges, _ = planted()
    shuffled, mixed = nodes.sample(frac=1, random_state=0), edges.sample(frac=1, random_state=0)
    assert ballast.train(shuffled, mixed, no_tune=True).content == model.content
    table = model.predict(shuffled, mixed)
    assert list(table["id"]) == list(shuffled["id"])
    pd.testing.assert_frame_equal(table.sort_index(), model.predict(nodes, edges))


def test_labels_in_a_table_of_their_own():
    nodes, edges, truth = planted()
    labels = nodes[["id", "label"]].dropna().astype({"label": "int16"})
    nodes = nodes.drop(columns="label").rename(columns={"x0": 0, "x1": 1, "x2": 2})
    table = ballast.train(nodes, edges, labels=labels, no_tune=True).predict(nodes, edges, labels=labels)
    assert table["predicted"].dtype == "int16"
    assert (table["predicted"] == truth).mean() > 0.9


def test_one_table_with_links():
    nodes, _, truth = planted()
    nodes = nodes.rename(columns={"id": "key"}).assign(shop=nodes.index % 30, day=pd.date_range("2024-01-01", periods=len(nodes)))
    table = ballast.train(nodes, id="key", link="shop", time="day", no_tune=True).predict(nodes)
    assert list(table["id"]) == list(nodes["key"])
    assert (table["predicted"] == truth).mean() > 0.9


@pytest.mark.parametrize("index", [pd.RangeIndex(300, name="txn"), pd.date_range("2024-01-01", periods=300, name="day")])
def test_one_table_without_ids(index):
    nodes, _, truth = planted(300)
    nodes = nodes.drop(columns="id").assign(shop=nodes.index % 30).set_axis(index).sample(frac=1, random_state=0)
    table = ballast.train(nodes, link="shop", no_tune=True).predict(nodes)
    assert list(table["id"]) == list(range(300))
    assert (table["predicted"].loc[index] == truth).mean() > 0.9


@pytest.mark.parametrize("id_type", ["int64", "string"])
def test_added_nodes_leave_the_others_their_index(model, id_type):
    nodes, edges, _ = planted()
    nodes, edges = nodes[:-20].sample(frac=1, random_state=1).astype({"id": id_type}), edges.astype(id_type)
    with pytest.warns(ballast.BallastWarning):
        table = model.predict(nodes, edges, add_missing_nodes=True)
    assert list(nodes.assign(again=table["id"])["again"]) == list(nodes["id"])
    assert table.index[-1] == f"added {table['id'].iloc[-1]}"


def test_ids_of_edges_alone(model):
    nodes, edges, _ = planted()
    table = model.predict(None, edges, features=nodes.drop(columns="label"), evidence="none")
    assert sorted(table["id"]) == sorted(nodes["id"])


def test_a_side_table_without_ids_is_warned_of():
    nodes, _, _ = planted()
    nodes["id"] = nodes.index[::-1]
    with pytest.warns(ballast.BallastWarning) as caught:
        ballast.inspect(nodes.drop(columns="label"), labels=nodes[["label"]])
    assert any("labels.parquet: no column is named id" in str(warning.message) for warning in caught)


def test_classes_with_an_equals_sign():
    nodes, edges, _ = planted()
    nodes["label"] = nodes["label"].map({0: "<=50K", 1: ">50K", 2: "low"})
    assert ballast.train(nodes, edges, same_class={"<=50K": "low"}, no_tune=True).classes == ["low", ">50K"]


def test_a_feature_called_y_is_not_taken_for_a_label_that_is_absent(tmp_path):
    nodes, edges, _ = planted()
    nodes = nodes.rename(columns={"label": "status", "x0": "y", "id": "key:ID"})
    ballast.train(nodes, edges, label="status", no_tune=True).save(tmp_path / "m")
    table = ballast.load(tmp_path / "m").predict(nodes.drop(columns="status"), edges, evidence="none")
    assert list(table["id"]) == list(nodes["key:ID"])
    assert table["predicted"].dtype == "int64"
