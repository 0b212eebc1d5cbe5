from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ballast

pytestmark = pytest.mark.filterwarnings("ignore:the graph has no edges")


def day(number: int, size: int = 500) -> pd.DataFrame:
    random = np.random.default_rng(number)
    label = random.integers(2, size=size)
    return pd.DataFrame({"id": np.arange(size) + 10_000 * number, "label": label, "x": 3 * label + random.normal(size=size)})


def answers(actions: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.loc[rows.id.isin(actions.id[actions.action == "review"]), ["id", "label"]]


@pytest.fixture(scope="module")
def model() -> ballast.Model:
    return ballast.train(day(0), no_tune=True)


def test_rows_wait_and_are_then_accepted(model: ballast.Model, tmp_path: Path) -> None:
    ledger, monday, tuesday = tmp_path / "ledger.json", day(1), day(2)
    first = model.stream(monday.drop(columns="label"), ledger=ledger, max_error=0.5)
    assert set(first.action) == {"wait", "review"} and set(first.id) == set(monday.id)
    assert first.predicted.isna().equals(first.action == "review")
    assert first.equals(model.stream(monday.drop(columns="label"), ledger=ledger))

    second = model.stream(tuesday.drop(columns="label"), ledger=ledger, answers=answers(first, monday))
    accepted = second[second.action == "accept"].merge(monday, on="id")
    assert len(accepted) == second.attrs["status"]["accepted"] == (first.action == "wait").sum()
    assert pd.api.types.is_integer_dtype(accepted.predicted) and (accepted.predicted == accepted.label).mean() > 0.85
    assert "<b>May</b>" in ballast.report_ledger(ledger, title="May").html
    with pytest.raises(ballast.BallastError, match="cannot change"):
        model.stream(tuesday, ledger=ledger, max_error=0.1)


def test_an_alarm_warns_and_keeps_the_actions(model: ballast.Model, tmp_path: Path) -> None:
    ledger, monday = tmp_path / "ledger.json", day(1)
    first = model.stream(monday.drop(columns="label"), ledger=ledger, max_error=0.1, no_hold=True)
    with pytest.warns(ballast.BallastWarning, match="misses the limit"):
        second = model.stream(day(2).drop(columns="label"), ledger=ledger, answers=answers(first, monday))
    assert second.attrs["status"]["alarm"] and len(second) == 500


def test_a_run_may_have_nothing_to_do(model: ballast.Model, tmp_path: Path) -> None:
    ledger, monday = tmp_path / "ledger.json", day(1)
    first = model.stream(monday.drop(columns="label"), ledger=ledger, max_error=1e-12)
    assert set(first.action) == {"review"}
    last = model.stream(monday, ledger=ledger, answers=answers(first, monday))
    assert last.empty and list(last.columns) == ["id", "action", "predicted"]
