"""Prints the figures of docs/benchmarks.md, from two executor processes on this machine. Run it from the project's root, on a quiet Linux.

python bench/spark/main.py [agreement] [scale] [killed] [sample]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import ballast
import ballast.spark
import numpy as np
import pandas as pd
import pyspark
from pyspark.sql import DataFrame, SparkSession

MIB = 1 << 20


class Lab:
    """A fresh build that is metered, a local cluster, and a folder for both."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.log = folder, folder / "meter"
        subprocess.run(["go", "build", "-o", folder / "built", "./cmd/ballast"], check=True)
        wrapper = folder / "ballast"
        wrapper.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{Path(__file__).with_name("meter.py").resolve()}" "$@"\n')
        wrapper.chmod(0o755)
        os.environ.update(BALLAST=str(wrapper), METERED=str(folder / "built"), METER=str(self.log), PYSPARK_PYTHON=sys.executable)
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_SCALA_VERSION="2.13", SPARK_HOME=os.path.dirname(pyspark.__file__))
        os.environ["PYTHONPATH"] = str(Path(ballast.__file__).resolve().parents[1])
        settings = {
            "driver.host": "127.0.0.1",
            "driver.bindAddress": "127.0.0.1",
            "ui.enabled": "false",
            "ui.showConsoleProgress": "false",
            "master.rest.enabled": "false",
            "executor.memory": "2g",
            "sql.shuffle.partitions": "8",
        }
        cluster = SparkSession.builder.master("local-cluster[2,1,2048]")
        self.spark = cluster.config(map={f"spark.{name}": value for name, value in settings.items()}).getOrCreate()
        self.spark.sparkContext.setLogLevel("OFF")

    def graph(self, name: str) -> dict[str, Path]:
        """Writes as Parquet a public graph or, for a number, a generated one with so many nodes and five times the edges."""
        paths = {kind: self.folder / f"{name}-{kind}.parquet" for kind in ("nodes", "edges")}
        if paths["nodes"].exists():
            return paths
        source = Path("../shared/data", name)
        size, _, hard = name.partition("-")
        if size.isdigit():
            source = self.folder / name
            shape = ["--size", size, "--classes=8", "--degree=10", "--dims=16", "--train=0.06", "--val=0.02", "--hide=0.9"]
            shape += ["--signal=1", "--homophily=0.5"] if hard else []
            subprocess.run([self.folder / "built", "generate", "--quiet", "-o", source, *shape], check=True, stdout=subprocess.DEVNULL)
        read = {path.name.split(".")[0]: pd.read_csv(path) for path in source.glob("*.csv*")}
        if "features" in read:
            counts = read["features"]
            vectors = np.zeros((len(read["nodes"]), counts["feature"].max() + 1), "float32")
            vectors[counts["id"], counts["feature"]] = counts["value"]
            read["nodes"]["word"] = list(vectors)
        for kind, path in paths.items():
            read[kind].to_parquet(path, index=False, row_group_size=200_000)
        return paths

    def frames(self, name: str) -> list[DataFrame]:
        return [self.spark.read.parquet(str(path)) for path in self.graph(name).values()]

    def predict(self, model: ballast.Model, name: str, shards: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Returns the predictions by id, and how the rounds ended."""
        self.log.unlink(missing_ok=True)
        nodes, edges = self.frames(name)
        result: Any = ballast.spark.predict(model, nodes, edges, work=self.folder, shards=shards, quiet=True).attrs
        return pd.read_parquet(result["predictions"]).set_index("id").sort_index(), result

    def costs(self, command: str) -> list[dict[str, Any]]:
        return [cost for cost in map(json.loads, self.log.read_text().splitlines()) if cost["command"] == command]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def agreeing(model: ballast.Model, graph: dict[str, Path], sharded: pd.DataFrame) -> str:
    whole = model.predict(graph["nodes"], graph["edges"], quiet=True).set_index("id").sort_index()
    return f"{(whole['predicted'].astype(str) == sharded['predicted']).mean():.3%}"


def train(lab: Lab, name: str, **options: Any) -> ballast.Model:
    nodes, edges = lab.frames(name)
    return ballast.spark.train(nodes, edges, work=lab.folder, quiet=True, **options)


def agreement(lab: Lab) -> None:
    head("graph", "model", "shards", "rounds", "classes that agree")
    for name in ("100000", "cora", "minesweeper", "tolokers", "amazon-computers", "wikispeedia", "100000-hard"):
        model = train(lab, name)
        kind = "learned scores" if (model.summary or {})["chosen"].get("scores") else "linear"
        for shards in (1, 4, 64) if name == "100000" else (4,):
            table, result = lab.predict(model, name, shards)
            row(name, kind, shards, f"{result['rounds']}, {result['stop_reason']}", agreeing(model, lab.graph(name), table))


def scale(lab: Lab) -> None:
    """A round's cost is the median over all but the first, for the whole machine: from one turn of the leader to the next."""
    model = train(lab, "100000", linear=True)
    head("nodes", "shards", "rounds", "processor s a round", "in Go", "s a round", "MiB a round", "peak MiB of a step", "of predict", "agree")
    lab.predict(model, "100000", 4)  # warms up Java
    for name, shards in ("100000", 4), ("1000000", 40), ("1000000", 16):
        table, result = lab.predict(model, name, shards)
        turns, steps = lab.costs("shard-predict")[4 : 4 + result["rounds"]], lab.costs("shard-step")
        rounds = steps[4 * shards : (3 + result["rounds"]) * shards]
        busy, seconds = (statistics.median(np.diff([turn[key] for turn in turns])) for key in ("busy", "time"))
        in_go, sent = (shards * statistics.mean(step[key] for step in rounds) for key in ("seconds", "sent"))
        share = agreeing(model, lab.graph(name), table)
        peaks = [max(cost["peak"] for cost in costs) // MIB for costs in (steps, lab.costs("predict"))]
        row(name, shards, result["rounds"], f"{busy:.1f}", f"{in_go:.1f}", f"{seconds:.1f}", f"{sent / MIB:.0f}", *peaks, share)


def killed(lab: Lab) -> None:
    model = train(lab, "100000", no_tune=True)
    calm, _ = lab.predict(model, "100000", 4)
    lab.log.with_suffix(".kill").touch()
    struck, _ = lab.predict(model, "100000", 4)
    head("executors that took steps, two at a time", "the same predictions")
    row(len({step["executor"] for step in lab.costs("shard-step")}), struck.equals(calm))


def sample(lab: Lab) -> None:
    """Accuracy is on the test labels, with prediction on the whole graph."""
    head("graph", "memory", "labels", "nodes", "edges", "peak MiB", "accuracy")
    budgets = {
        "amazon-computers": ("2GiB", "150MiB"),
        "minesweeper": ("2GiB", "38MiB"),
        "1000000-hard": ("8GiB", "1GiB", "256MiB", "96MiB"),
    }
    for name, sizes in budgets.items():
        graph = lab.graph(name)
        for size in sizes:
            lab.log.unlink(missing_ok=True)
            model = train(lab, name, max_memory=size)
            taken, peak = (model.summary or {})["sample"], max(cost["peak"] for cost in lab.costs("shard-train"))
            shares = [f"{taken[part]:,} ({taken[part] / taken['all_' + part]:.1%})" for part in ("labels", "nodes", "edges")]
            test = model.evaluate(graph["nodes"], graph["edges"], quiet=True)
            row(name, size, *shares, peak // MIB, f"AUC {test['roc_auc']:.1%}" if test.get("roc_auc") else f"{test['accuracy']:.1%}")


if __name__ == "__main__":
    warnings.simplefilter("default", ballast.BallastWarning)
    parts = {"agreement": agreement, "scale": scale, "killed": killed, "sample": sample}
    chosen = [parts[name] for name in sys.argv[1:] or parts]
    with tempfile.TemporaryDirectory() as scratch:
        shared = Lab(Path(scratch))
        for part in chosen:
            part(shared)
        shared.spark.stop()
