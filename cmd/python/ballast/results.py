"""Gives the command's results the shape and the types of what went in."""

from __future__ import annotations

from typing import Any

import pandas as pd

from . import values


def restore(result: dict[str, Any], ids: pd.Series | None, labels: pd.Series | None) -> dict[str, Any]:
    values.restore_json(result, values.ID_KEYS, ids)
    values.restore_json(result, values.CLASS_KEYS, labels)
    return result


def decisions(result: dict[str, Any]) -> pd.DataFrame:
    """Returns predict's JSON as its table."""
    rows = pd.DataFrame(result["predictions"] or {"id": [], "predicted": [], "confidence": [], "probabilities": []})
    chances = pd.DataFrame(rows.pop("probabilities").tolist(), columns=[f"p_{name}" for name in result["classes"]], dtype=float)
    table = pd.concat([rows.iloc[:, :3], chances, rows.iloc[:, 3:]], axis=1)
    table = table.astype({name: "boolean" for name in ("accepted", "flagged") if name in table})
    table.attrs["certificates"] = result["certificates"]
    return table


def align(table: pd.DataFrame, ids: pd.Series | None, of_nodes: bool) -> pd.DataFrame:
    """Restores a table's ids, and gives each row the index of its node, so that a column can be assigned to the nodes."""
    texts = table["id"]
    table["id"] = values.restore(texts, ids)
    if ids is None or not of_nodes:
        return table
    ids = ids.dropna()  # of blank rows
    rows = pd.Index(ids).get_indexer(table["id"])
    if (rows >= 0).all():
        table.index = ids.index[rows].set_names([None] * ids.index.nlevels)  # or "id" could be both a level and a column
    else:
        listed = dict(zip(map(values.spell, ids), ids.index, strict=True))
        table.index = pd.Index([listed.get(text, f"added {text}") for text in texts], dtype=object, tupleize_cols=False)
    return table
