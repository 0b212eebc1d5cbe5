"""Each call gives what the command gives on the same tables as CSV."""

import html.parser
import io
import json
import pickle
import subprocess

import pandas as pd
import pytest
from graphs import planted

import ballast

NODES, EDGES, TRUTH = planted()


@pytest.fixture(scope="module")
def shell(command, tmp_path_factory):
    """Runs the command in a folder that has the graph, and the model m."""
    folder = tmp_path_factory.mktemp("graph")
    NODES.to_csv(folder / "nodes.csv", index=False)
    EDGES.to_csv(folder / "edges.csv", index=False)

    def run(*words):
        return subprocess.run([command, *words], cwd=folder, check=True, capture_output=True, text=True).stdout

    run("train", ".", "-o", "m", "--no-tune", "--lambda", "0.1")
    run.folder = folder
    return run


@pytest.fixture(scope="module")
def model():
    return ballast.train(NODES, EDGES, no_tune=True, lambda_=0.1, directed=False, seed=None)


def test_train(model, shell, tmp_path):
    (tmp_path / "m").touch(0o600)
    model.save(tmp_path / "m")
    assert (tmp_path / "m").stat().st_mode & 0o777 == 0o600
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [(shell.folder / "m").read_bytes()]
    assert model.summary["test"]["per_class"] == model.evaluate(NODES, EDGES)["per_class"]
    assert pickle.loads(pickle.dumps(model)).classes == [0, 1, 2]


def test_predict(model, shell):
    expected = pd.read_csv(io.StringIO(shell("predict", "m", ".")))
    pd.testing.assert_frame_equal(model.predict(NODES, EDGES), expected, check_dtype=False, rtol=1e-5)
    from_files = model.predict(shell.folder / "nodes.csv", shell.folder / "edges.csv")
    assert list(from_files["id"]) == list(NODES["id"].astype(str))


def test_decisions(model, shell):
    expected = json.loads(shell("predict", "m", ".", "--json", "--max-error", "0.1", "--coverage", "0.9"))
    table = model.predict(NODES, EDGES, max_error=0.1, coverage=0.9)
    assert list(table.columns) == ["id", "predicted", "confidence", "p_0", "p_1", "p_2", "accepted", "set"]
    rarest = expected["certificates"][0]["inputs"]["rarest"]
    rarest["class"] = int(rarest["class"])  # as the labels were given
    assert table.attrs["certificates"] == expected["certificates"]
    assert table["accepted"].isna().equals(NODES["label"].notna())
    assert list(table[table["accepted"]]["id"]) == [int(row["id"]) for row in expected["predictions"] if row["accepted"]]
    assert list(table["set"]) == [row["set"] and [int(name) for name in row["set"]] for row in expected["predictions"]]


def test_some_of_the_nodes(model):
    whole = model.predict(NODES, EDGES)
    chosen = NODES["x0"] >= 2
    for among in NODES["id"][chosen], set(NODES["id"][chosen]), NODES[chosen][["id"]], ["x0>=1", "x0>=2"], "x0>=2":
        pd.testing.assert_frame_equal(model.predict(NODES, EDGES, among=among), whole[chosen])
    top = model.predict(NODES, EDGES, top=5, positive=1)
    pd.testing.assert_frame_equal(top, whole.loc[top.index])
    assert len(top) == 5
    with pytest.raises(TypeError, match="not a mask"):
        model.predict(NODES, EDGES, among=chosen)


@pytest.mark.filterwarnings("ignore::ballast.BallastWarning")
@pytest.mark.parametrize("options", [{}, {"max_error": 0.1}])
def test_no_rows(model, options):
    labelled = NODES.assign(label=TRUTH, split=["test", None, None, None] * (len(NODES) // 4))
    table = model.predict(labelled, EDGES, top=5, evidence="none", new_graph=True, **options)
    assert table.empty
    assert list(table.columns[:6]) == ["id", "predicted", "confidence", "p_0", "p_1", "p_2"]


def test_certify_and_evaluate(model, shell):
    result = model.certify(NODES, EDGES, kind=["holdout"], delta=0.01)["certificates"][0]
    expected = json.loads(shell("certify", "m", ".", "--json", "--kind", "holdout", "--delta", "0.01"))["certificates"][0]
    assert (result["risk_bound"], result["data_hash"]) == (expected["risk_bound"], expected["data_hash"])
    scores = model.evaluate(NODES, EDGES)
    assert scores["confusion"] == json.loads(shell("evaluate", "m", ".", "--json"))["confusion"]
    assert [row["class"] for row in scores["per_class"]] == [0, 1, 2]


def test_a_missed_gate_raises_with_the_result(model):
    with pytest.raises(ballast.BallastError) as caught:
        model.certify(NODES, EDGES, max_risk=0.0001)
    assert caught.value.status == 3
    assert str(caught.value) == caught.value.result["gate"]["advice"]


def test_audit(model):
    audit = model.sample(NODES, EDGES, size=50)
    assert NODES.loc[audit.index, "label"].isna().all()
    audit["label"] = TRUTH[audit.index]
    inputs = model.certify(NODES, EDGES, audit=audit, kind="holdout")["certificates"][0]["inputs"]
    wrong = model.predict(NODES, EDGES).loc[audit.index, "predicted"] != audit["label"]
    assert (inputs["sample"], inputs["errors"]) == (50, wrong.sum())
    assert ballast.train(NODES, EDGES, add_labels=[audit[:20], audit[20:]], no_tune=True, lambda_=0.1).content != model.content


def test_compare(model, shell):
    result, expected = model.compare(NODES, EDGES), json.loads(shell("compare", "m", ".", "--json"))
    assert result["kappa_sweep"] == expected["kappa_sweep"]
    assert [(row["id"], row["map"]) for row in result["disagreeing_nodes"]] == [
        (int(row["id"]), int(row["map"])) for row in expected["disagreeing_nodes"]
    ]


def test_explain(model):
    table = model.predict(NODES, EDGES)
    for count in 1, 3:
        explained = model.explain(NODES, EDGES, node=NODES["id"][:count])["explanations"]
        assert [(one["node"], one["predicted"]) for one in explained] == list(zip(table["id"], table["predicted"], strict=True))[:count]


def test_inspect():
    result = ballast.inspect(NODES, EDGES, ignore=["x0", "x1"])
    assert (result["nodes"], result["features"], result["classes"]) == (len(NODES), 1, [0, 1, 2])
    assert result["files"][0]["path"] == "nodes.parquet"


def test_a_notebook_gets_the_whole_report_in_one_frame(model, tmp_path):
    report = model.report(NODES, EDGES, title='"></iframe><b>é')
    report.save(tmp_path / "r.html")
    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)["srcdoc"]))
    parser.feed(report._repr_html_())
    assert tags == [("iframe", (tmp_path / "r.html").read_text(encoding="utf-8"))]
    assert "<svg" in report.html
