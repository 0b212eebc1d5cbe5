"""Lets a leader and its shards take turns. The command decides what they do; Spark carries their mail."""

from __future__ import annotations

import json
import math
import operator
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from .. import binary
from ..binary import BallastError
from ..model import Model
from . import tables, zones

_MAIL = "shard int, name string, content binary, for_leader boolean"
_ARROW_MAIL = pa.schema({"shard": pa.int32(), "name": pa.string(), "content": pa.binary(), "for_leader": pa.bool_()})
_FAILURE = "failure"  # the name of a letter in which a step says why it cannot be taken
_SHARD_SIZE = 1_000_000  # by default, in edges; a node counts as four

Folder = str | os.PathLike[str]
Letters = dict[tuple[str, str], bytes]  # by address and name


class Job:
    """One call's tables, in a folder of their own."""

    def __init__(self, folder: Path, nodes: DataFrame, edges: DataFrame | None, shards: int | None) -> None:
        self.folder, self.nodes, self.spark = folder, nodes, nodes.sparkSession
        self.edges = None if edges is None or edges.isEmpty() else edges
        if shards is None:
            size = 4 * nodes.count() + (0 if self.edges is None else self.edges.count())
            shards = max(4, math.ceil(size / _SHARD_SIZE))
        self.shards = operator.index(shards)  # py4j cannot pass on NumPy's integers
        self.columns: dict[str, Any] = {}
        self._turn = 0

    def lead(self, command: str, options: Mapping[str, Any]) -> dict[str, Any]:
        """Does what the leader says until it is done, and returns its result."""
        if options.get("tables") is not None:
            raise BallastError("tables (--table) cannot be sharded; summarise the table into columns of the nodes first")
        tables.write_heads(self.folder, self.nodes, self.edges)
        words = [command, *binary.flags({**options, "shards": self.shards})]
        inbox: Iterable[tuple[str, bytes]] = []
        while True:
            printed, outbox = _call(words, self.folder, inbox)
            answer = json.loads(printed)
            if answer["next"] == "done":
                return answer["result"]
            inbox = [(name, content) for (address, name), content in outbox.items() if address == "leader"]
            if answer["next"] == "fetch":
                tables.fetch(self.folder, self.spark, self.columns)
                continue
            if answer["next"] == "deal":
                self.columns = answer["columns"]
                tables.deal(self.folder, self.nodes, self.edges, self.columns, self.shards)
            inbox += self._exchange(outbox["all", "order"])

    def _exchange(self, order: bytes) -> list[tuple[str, bytes]]:
        """Takes a step on every shard, and returns the letters to the leader. The mail is stored, so Spark repeats one turn at most."""
        received, sent = (self.folder / f"mail-{turn}" for turn in (self._turn, self._turn + 1))
        mail = self.spark.range(self.shards, numPartitions=1).select(F.col("id").cast("int").alias("shard"))  # so that each has a row
        mail = mail.withColumns({"name": F.lit("order"), "content": F.lit(b""), "for_leader": F.lit(False)})
        if self._turn > 0:
            mail = mail.unionByName(self.spark.read.schema(_MAIL).parquet(tables.uri(received)).where("not for_leader"))
        steps = mail.repartitionById(self.shards, "shard").groupBy("shard").applyInArrow(_stepper(self.folder, order), _MAIL)
        steps.write.partitionBy("for_leader").parquet(tables.uri(sent), compression="none")
        shutil.rmtree(received, ignore_errors=True)
        self._turn += 1
        reports = pq.read_table(sent / "for_leader=true").sort_by("shard")
        letters = list(zip(reports["name"].to_pylist(), reports["content"].to_pylist(), strict=True))
        for name, content in letters:
            if name == _FAILURE:
                raise BallastError(content.decode(), 1)
        return letters


@contextmanager
def start(task: str, model: Model | None, nodes: DataFrame, edges: DataFrame | None, work: Folder, shards: int | None) -> Iterator[Job]:
    """Yields a job, and afterwards removes all of its files but finished predictions."""
    binary.find()
    nodes = zones.as_in_training(tables.tidy("nodes", nodes), model)
    edges = None if edges is None else zones.on_the_clock(tables.tidy("edges", edges), lambda _: False)
    if "://" in os.fspath(work):
        raise BallastError(f"work is {work}, but must be the path of a folder that the driver and the executors have mounted")
    folder = Path(work).expanduser().resolve() / f"{task}-{os.urandom(6).hex()}"
    if set(str(folder)) & set("*?[]{}\\"):
        raise BallastError(f"Spark would take {folder.parent} for a pattern; choose a work folder without *, ?, brackets or backslashes")
    folder.mkdir(parents=True)
    finished = False
    try:
        yield Job(folder, nodes, edges, shards)
        finished = (folder / "predictions").exists()
    finally:
        for path in folder.iterdir() if finished else [folder]:
            if path.is_file():
                path.unlink()
            elif path.name != "predictions":
                shutil.rmtree(path, ignore_errors=True)


def _call(words: list[str], folder: Path, inbox: Iterable[tuple[str, bytes]]) -> tuple[str, Letters]:
    """Runs the command on an inbox, and returns what it printed and its outbox."""
    with tempfile.TemporaryDirectory(prefix="ballast-") as mail:
        for box in ("inbox", "outbox"):
            Path(mail, box).mkdir()
        for name, content in inbox:
            Path(mail, "inbox", name).write_bytes(content)
        printed = binary.run(*words, folder, mail, scratch=folder)
        return printed, {file.name.partition(".")[::2]: file.read_bytes() for file in Path(mail, "outbox").iterdir()}


def _stepper(folder: Path, order: bytes) -> Any:
    return lambda inbox: _step(folder, order, inbox)


def _step(folder: Path, order: bytes, inbox: pa.Table) -> pa.Table:
    """Runs on an executor. Bad input goes back to the leader; any other failure is left to Spark, which repeats the task."""
    shard = inbox["shard"][0].as_py()
    names = inbox["name"].to_pylist()
    letters = ((name, order if name == "order" else content.as_py()) for name, content in zip(names, inbox["content"], strict=True))
    try:
        _, outbox = _call(["shard-step", f"--shard={shard}"], folder, letters)
    except BallastError as error:
        if error.status not in (None, 1, 2):
            raise
        outbox = {("leader", _FAILURE): f"shard {shard}: {error}".encode()}
    rows = [(shard if to == "leader" else int(to), name, content, to == "leader") for (to, name), content in outbox.items()]
    return pa.table([list(column) for column in zip(*rows, strict=True)], _ARROW_MAIL)
