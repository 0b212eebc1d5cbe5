"""Saves the same durations, categories and index with several libraries. Run it in this folder."""

import os

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

os.makedirs("writers", exist_ok=True)
frame = pd.DataFrame({"id": [0, 1], "label": [0, 1], "wait": pd.to_timedelta([93600.5, 3], unit="s")})
table = pa.Table.from_pandas(frame).replace_schema_metadata(None)
pq.write_table(table, "writers/arrow.parquet")
frame.to_parquet("writers/fastparquet.parquet", engine="fastparquet")
pl.from_pandas(frame).with_columns(pl.col("wait").cast(pl.Duration("ms"))).write_parquet("writers/polars.parquet")
duckdb.from_arrow(table).write_parquet("writers/duckdb.parquet")

# As Spark stores an interval: a count of microseconds, and its own schema beside it.
fields = '{"fields": [{"name": "wait", "type": "interval day to second"}]}'
with pq.ParquetWriter("writers/spark.parquet", pa.schema(dict.fromkeys(frame, pa.int64())), store_schema=False) as writer:
    writer.write_table(pa.table({"id": [0, 1], "label": [0, 1], "wait": [93_600_500_000, 3_000_000]}))
    writer.add_key_value_metadata({"org.apache.spark.sql.parquet.row.metadata": fields})

indexed = pd.DataFrame({"account": ["a", "b"], "label": ["x", "y"], "position": [5, 9], "code": pd.Categorical([7, 8])})
indexed.assign(id=indexed["account"]).drop(columns="account").set_index("position").to_parquet("writers/indexed.parquet")
indexed.drop(columns="position").set_index("account").to_parquet("writers/named.parquet")
coded = pl.DataFrame({"id": ["a", "b"], "label": ["x", "y"], "code": pl.Series(["7", "8"], dtype=pl.Categorical)})
coded.write_parquet("writers/coded.parquet")
