"""The manual's example with PyTorch Geometric, on the copy of Cora that the benchmarks use."""

import re
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]
CORA = ROOT.parent / "shared" / "data" / "cora"


def read_cora(torch, Data):
    nodes, edges, words = (pd.read_csv(CORA / f"{name}.csv.gz") for name in ("nodes", "edges", "features"))
    x = torch.zeros(len(nodes), words["feature"].max() + 1)
    x[words["id"].tolist(), words["feature"].tolist()] = 1
    ends = torch.tensor(edges[["source", "target"]].to_numpy().T)
    masks = {f"{name}_mask": torch.tensor((nodes["split"] == name).tolist()) for name in ("train", "val", "test")}
    return Data(x=x, edge_index=torch.cat([ends, ends.flip(0)], dim=1), y=torch.tensor(pd.factorize(nodes["label"])[0]), **masks)


@pytest.mark.skipif(not CORA.exists(), reason="there is no ../shared/data/cora")
def test_a_graph_network_on_cora_is_certified(monkeypatch):
    torch, geometric = pytest.importorskip("torch"), pytest.importorskip("torch_geometric")
    data = read_cora(torch, geometric.data.Data)
    monkeypatch.setattr(geometric.datasets, "Planetoid", lambda *_: [data])  # which would download it
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "other-models.md").read_text(encoding="utf-8"), re.DOTALL)[1], names)

    # Cora has the labels of the nodes that the certificates speak for.
    wrong, decided = names["probabilities"].argmax(dim=1) != data.y, names["decided"]
    assert wrong[decided.covered].float().mean() <= names["holdout"]["risk_bound"] < 0.3
    assert decided.accepted.sum() > 300 and wrong[decided.accepted].float().mean() <= 0.1
