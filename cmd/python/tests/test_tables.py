"""Related tables, as DataFrames."""

import numpy as np
import pandas as pd
import pytest

import ballast

RANDOM = np.random.default_rng(0)
CUSTOMERS = pd.DataFrame({"id": range(300), "label": RANDOM.integers(2, size=300)})
BUYERS = RANDOM.integers(300, size=3000)
ORDERS = pd.DataFrame({"id": BUYERS, "amount": RANDOM.normal(0.6 * CUSTOMERS.label.to_numpy()[BUYERS])})
PLANS = pd.DataFrame({"id": range(300), "plan": RANDOM.choice(["guest", "member"], size=300)})


def test_a_model_learns_from_tables_and_needs_them_again():
    model = ballast.train(CUSTOMERS, tables={"orders": (ORDERS, "id"), "plans": (PLANS, "id")}, no_tune=True)
    unlabelled = CUSTOMERS[["id"]]
    predicted = model.predict(unlabelled, tables=[(PLANS, "id"), (ORDERS, "id")]).predicted
    assert (predicted == CUSTOMERS.label).mean() > 0.75
    with pytest.raises(ballast.BallastError, match='the table "orders"'):
        model.predict(unlabelled, tables=[(PLANS, "id")])


def test_tables_are_named_by_their_places():
    assert "table 1: mean amount" in ballast.inspect(CUSTOMERS, tables=[(ORDERS, "id")])["aggregates"]


@pytest.mark.parametrize("tables", [ORDERS, [ORDERS], (ORDERS, "id")])
def test_tables_need_their_keys(tables):
    with pytest.raises(TypeError, match="pairs of a table and its key"):
        ballast.inspect(CUSTOMERS, tables=tables)
