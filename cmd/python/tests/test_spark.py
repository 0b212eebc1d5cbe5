import contextlib
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from graphs import planted

import ballast

sql = pytest.importorskip("pyspark.sql")


@pytest.fixture(scope="module")
def spark(command):
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, PYTHONPATH=str(Path(ballast.__file__).parents[1]))
    settings = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "ui.enabled": "false", "sql.shuffle.partitions": "2"}
    builder = sql.SparkSession.builder.master("local[2]")
    session = builder.config(map={f"spark.{name}": value for name, value in settings.items()}).getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def far(spark, tmp_path):
    def through_parquet(*frames):
        for frame in frames:
            path = tmp_path / os.urandom(4).hex()
            frame.to_parquet(path, index=False)
            yield spark.read.parquet(str(path))

    return through_parquet


def test_train_predict_and_certify(far, tmp_path):
    nodes, edges, truth = planted(3000)
    work = tmp_path / "my work"
    model = ballast.spark.train(*far(nodes, edges), work=work, shards=2, no_tune=True)
    assert model.classes == [0, 1, 2] and model.summary["sample"]["all_nodes"] == 3000
    assert list(work.iterdir()) == []

    table = ballast.spark.predict(model, *far(nodes, edges), work=work, shards=3, max_error=0.05, certify=True)
    assert dict(table.dtypes)["id"] == dict(table.dtypes)["predicted"] == "bigint"
    sharded = table.toPandas().set_index("id").loc[nodes["id"]]
    whole = model.predict(nodes, edges, max_error=0.05)
    assert list(sharded["predicted"]) == list(whole["predicted"])
    assert list(sharded["accepted"].isna()) == list(whole["accepted"].isna())
    assert (sharded["predicted"] == truth).mean() > 0.9
    assert [path.name for path in next(work.iterdir()).iterdir()] == ["predictions"]

    holdout, selective = table.attrs["certificates"]
    assert table.attrs["stop_reason"] == "settled" and table.attrs["headline"] == "holdout"
    assert holdout["risk_bound"] == model.certify(nodes, edges)["certificates"][0]["risk_bound"]
    assert selective["inputs"]["chosen"] == sharded["accepted"].sum() > 0


def test_text_ids_typed_edges_and_strays(far, tmp_path):
    nodes, edges, _ = planted(600)
    nodes = nodes.assign(id="né " + nodes["id"].astype(str), label=nodes["label"].map({0: "=a", 1: "b c", 2: "ü"}))
    nodes = nodes.rename(columns={"id": "user.id"})
    edges = ("né " + edges.astype(str)).assign(type=["pays", "knows"] * 600, weight=[1.0, 2.0, 5.0] * 400)
    edges = pd.concat([edges, edges.head(2).assign(target=["nobody", None])])
    with pytest.warns(ballast.BallastWarning):
        model = ballast.train(nodes, edges, directed=True, no_tune=True, neighbour_features=True)
        whole = model.predict(nodes, edges)
    with pytest.warns(ballast.BallastWarning) as caught:
        result = ballast.spark.certify(model, *far(nodes, edges.rename(columns={"target": " target"})), work=tmp_path, shards=2)
    assert [warning.filename for warning in caught if "2 of 1,202 edges name a node that is not" in str(warning.message)] == [__file__]
    sharded = pd.read_parquet(result["predictions"]).set_index("id").loc[whole["id"]]
    assert list(sharded["predicted"]) == list(whole["predicted"])
    assert result["certificates"][0]["valid"]


@pytest.mark.filterwarnings("ignore::ballast.BallastWarning")
def test_types_that_would_lose_ids_or_classes_are_not_restored(far, tmp_path):
    nodes, edges, _ = planted(300)
    model = ballast.train(nodes.assign(label=nodes["label"].map({0: "01", 1: "1", 2: "2"})), edges, no_tune=True)
    padded = edges.assign(source=edges["source"].map("{:09}".format))
    table = ballast.spark.predict(model, *far(nodes, padded), work=tmp_path, shards=2, add_missing_nodes=True, evidence="none").toPandas()
    assert table["id"].nunique() == len(table) == 300 + edges["source"].nunique()
    assert set(table["predicted"]) == {"01", "1", "2"}


def test_new_data_without_labels(far, tmp_path):
    nodes, edges, truth = planted(300)
    (blank,) = far(nodes)
    blank = blank.withColumn("label", sql.functions.lit(None))
    model = ballast.train(nodes, edges, no_tune=True)
    table = ballast.spark.predict(model, blank, *far(edges), work=tmp_path, shards=2, evidence="none", new_graph=True)
    assert dict(table.dtypes)["predicted"] == "bigint"
    assert (table.toPandas().set_index("id")["predicted"][nodes["id"]] == truth).mean() > 0.9
    with pytest.warns(ballast.BallastWarning):
        model = ballast.train(nodes.assign(label=nodes["label"].map({0: "a", 1: "A", 2: "b"})), edges, no_tune=True)
    with pytest.raises(ballast.BallastError, match="caseSensitive"):
        ballast.spark.predict(model, blank, work=tmp_path)


def test_errors_are_the_commands_own(far, tmp_path):
    nodes, edges, _ = planted(300)
    work = tmp_path / "work"
    for tables, options, message in [
        ((pd.concat([nodes, nodes.head(1)]).assign(x0=0.0), edges), {}, "is repeated"),
        ((nodes, edges.assign(weight=-1.0)), {}, "shard 0: .* weights must be positive"),
        ((nodes, edges + 1), {}, "over 5%"),
        ((nodes.astype({"id": float}), edges), {}, "cast them to string or to bigint"),
        ((nodes, edges), {"link": "x0"}, "--link cannot be sharded"),
    ]:
        with pytest.raises(ballast.BallastError, match=message):
            ballast.spark.train(*far(*tables), work=work, shards=2, **options)
    assert list(work.iterdir()) == []
    with pytest.raises(TypeError, match="Spark DataFrame"):
        ballast.spark.train(nodes, edges, work=work)


@pytest.fixture
def in_los_angeles(spark):
    settings = {"spark.sql.session.timeZone": "America/Los_Angeles", "spark.sql.parquet.compression.codec": "lz4"}
    before = {name: spark.conf.get(name) for name in settings}
    for name, value in settings.items():
        spark.conf.set(name, value)
    yield spark
    for name, value in before.items():
        spark.conf.set(name, value)


@pytest.mark.filterwarnings("ignore:.*(no edges|alone reproduces)")
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_spark_and_pandas_agree_in_any_zone_and_codec(in_los_angeles, tmp_path, zone):
    times = pd.Series(pd.Timestamp("2024-05-01") + pd.to_timedelta(np.arange(480) * 7, unit="h")).dt.tz_localize(zone)
    nodes = pd.DataFrame({"id": range(480), "at": times, "label": np.where(times.dt.hour < 12, "early", "late")})
    model = ballast.train(nodes)
    whole = model.predict(nodes)
    assert (whole["predicted"] == nodes["label"]).mean() > 0.95
    table = in_los_angeles.createDataFrame(pa.Table.from_pandas(nodes))
    assert dict(table.dtypes)["at"] == "timestamp"
    with contextlib.nullcontext() if zone else pytest.warns(ballast.BallastWarning, match="session's zone, America/Los_Angeles"):
        sharded = ballast.spark.predict(model, table, work=tmp_path, shards=np.int64(2)).toPandas().sort_values("id")
    assert np.allclose(sharded["confidence"], whole["confidence"], atol=1e-6) and list(sharded["predicted"]) == list(whole["predicted"])


def test_a_fault_of_the_machine_is_left_to_spark(tmp_path, monkeypatch):
    def failing(status):
        def call(*_):
            raise ballast.BallastError("it failed", status)

        monkeypatch.setattr(ballast.spark.job, "_call", call)
        return ballast.spark.job._step(tmp_path, b"", pa.table({"shard": [3], "name": ["order"], "content": [b""]}))

    assert failing(1)["content"].to_pylist() == [b"shard 3: it failed"]
    with pytest.raises(ballast.BallastError):
        failing(75)
