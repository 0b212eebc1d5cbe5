"""Saves one DataFrame in several ways, and two Parquet files of other kinds. Run it in this folder."""

import datetime
import decimal
import os
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

times = pd.to_datetime(["2024-03-01 12:30:00.25", "1969-12-31 00:00:00.00", None, "2031-01-05 23:59:59.00"] * 2)
frame = pd.DataFrame({
    "label": [1, 0, None, 1] * 2,
    "part": ["north/east"] * 4 + ["south"] * 4,
    "flag": pd.array([True, False, None, True] * 2),
    "small": pd.array([1, None, -3, 4] * 2, dtype="Int8"),
    "half": np.array([0.5, -2, np.nan, 1.25] * 2, dtype="float16"),
    "price": [decimal.Decimal("-12.50"), decimal.Decimal("0.00"), None, decimal.Decimal("100.00")] * 2,
    "seen": times,
    "zoned": times.tz_localize("Asia/Tokyo"),
    "day": [datetime.date(2024, 2, 29), None, datetime.date(1950, 1, 1), datetime.date(2024, 3, 1)] * 2,
    "clock": [datetime.time(9, 30), datetime.time(23, 59, 59)] * 4,
    "wait": pd.to_timedelta(["1 days 02:00:00.5", "-3s", None, "0s"] * 2),
    "owner": [uuid.UUID(int=1 << 100), uuid.UUID(int=255)] * 4,
    "counts": [[1, 2], [3, None], None, [5, 6]] * 2,
    "embedding": [np.array([0.1, 2], dtype="float32"), np.array([-1, 1e-3], dtype="float32")] * 4,
    "tags": [["x"], ["y", "z"]] * 4,
    "nothing": None,
}, index=pd.RangeIndex(10, 26, 2, name="id"))
os.makedirs("frame", exist_ok=True)
frame.to_csv("frame/nodes.csv")
table = pa.Table.from_pandas(frame)
pq.write_table(table, "frame/plain.parquet")
pq.write_table(table, "frame/millis.parquet", coerce_timestamps="ms", data_page_version="2.0", store_decimal_as_integer=True)
pq.write_table(table, "frame/int96.parquet", use_deprecated_int96_timestamps=True, use_compliant_nested_type=False)
with pq.ParquetWriter("frame/groups.parquet", table.schema) as writer:
    for rows in table[:0], table[:3], table[:0], table[3:]:
        writer.write_table(rows)
frame.reset_index().to_parquet("frame/parts.parquet", partition_cols=["part"], basename_template="{i}.parquet", index=False)
pq.write_table(pa.table({
    "id": ["a", "b"],
    "label": ["x", "y"],
    "place": [{"x": 1, "y": 2.5}, None],
    "spark": [{"type": 0, "size": 3, "indices": [], "values": []}, {"type": 1, "size": None, "indices": None, "values": [1.5, 0, 2]}],
    "visits": [{"total": 2, "days": [1.0, 2.0]}, {"total": 3, "days": [3.0, 4.0]}],
    "scores": pa.array([[("k", 1.0)], [("j", 2.0)]], pa.map_(pa.string(), pa.float64())),
    "ragged": [[1.0], [1.0, 2.0, 3.0]],
}), "nested.parquet")
pd.DataFrame({"account": range(19, -1, -1), "label": [0, 1] * 10}).to_parquet("reversed.parquet")
