"""Gives ids and classes, which are text to the command, the types that they have in pandas."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa

# The keys of the command's JSON whose text is an id, or a class.
ID_KEYS = {"id", "node", "neighbour", "measured_at"}
CLASS_KEYS = {"class", "classes", "unseen_classes", "baseline_class", "positive", "label", "set"}
CLASS_KEYS |= {"predicted", "runner_up", "for", "against", "marginal", "map"}

_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\udc80-\udcff]")  # control characters, and bytes that are not UTF-8


def restore(texts: pd.Series, like: pd.Series | None) -> pd.Series:
    """Returns the texts in the type of like. They stay text if there is none, or if one does not fit it."""
    if like is None:
        return texts
    if isinstance(like.dtype, pd.CategoricalDtype):
        known = like.cat.categories
        values = restore(texts, known.to_series())
        added = pd.Index(values.unique()).difference(known)
        return values.astype(pd.CategoricalDtype(known.append(added) if len(added) else known, like.cat.ordered))
    try:
        return _parse(texts, like.dropna()).astype(like.dtype)
    except (ValueError, pa.ArrowException):  # such as unlabelled_as="other" beside numbers
        return texts


def _parse(texts: pd.Series, like: pd.Series) -> pd.Series:
    first = like.iloc[0] if len(like) else ""
    if isinstance(first, (str, bytes, UUID)):
        return _look_up(texts, like.drop_duplicates())
    if isinstance(first, pd.Timestamp):
        return pd.to_datetime(texts, format="ISO8601", utc=True).dt.tz_convert(first.tz)
    return pd.Series(pa.array(texts, pa.string()).cast(pa.array(like).type).to_pandas().array, texts.index)


def _look_up(texts: pd.Series, given: pd.Series) -> pd.Series:
    """Finds the values that the texts stand for. In a class, the command composes accents and may read "1.0" as "1"."""
    changed = pd.Index(given).get_indexer(texts) < 0
    if not changed.any():
        return texts
    spellings = {spell(value): value for value in given}
    composed = {unicodedata.normalize("NFC", text): value for text, value in spellings.items()}
    spellings = {text.removesuffix(".0"): value for text, value in composed.items()} | composed | spellings
    return pd.Series([spellings.get(text, text) for text in texts], texts.index, dtype=object)


def spell(value: object) -> str:
    """Writes a value as the command reads it from Parquet, where the id or class 7.0 is 7."""
    if isinstance(value, bytes):
        text = value.decode(errors="surrogateescape")
        return value.hex() if _NOT_TEXT.search(text) else text.strip()
    if isinstance(value, (datetime, np.datetime64)):
        moment = pd.Timestamp(value)
        utc = moment.tz_convert(None) if moment.tz else moment
        return utc.isoformat(" ", "nanoseconds").rstrip("0").rstrip(".").removesuffix(" 00:00:00")
    if isinstance(value, (float, np.floating)) and value.is_integer():
        return str(int(value))
    if isinstance(value, Decimal):
        whole, _, fraction = f"{value:f}".partition(".")
        return f"{whole}.{fraction}".rstrip("0").rstrip(".")
    return str(value).strip()


def guess(texts: list[str]) -> pd.Series | None:
    """Returns an example of the type that all the texts spell exactly, if that is whole numbers or booleans."""
    if all(re.fullmatch("0|-?[1-9][0-9]{0,17}", text) for text in texts):
        return pd.Series([0])
    return pd.Series([False]) if {text.lower() for text in texts} == {"false", "true"} else None


def restore_json(result: Any, keys: set[str], like: pd.Series | None) -> None:
    """Restores, in place, the text under those keys."""
    places = list(_places(result, keys))
    texts = pd.Series([holder[at] for holder, at in places], dtype=object)
    for (holder, at), value in zip(places, restore(texts, like).tolist(), strict=True):
        holder[at] = value


def _places(holder: Any, keys: set[str], wanted: bool = False) -> Iterator[tuple[Any, Any]]:
    for at, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        here = at in keys if isinstance(holder, dict) else wanted
        if isinstance(value, (dict, list)):
            yield from _places(value, keys, here)
        elif here and isinstance(value, str) and value:
            yield holder, at
