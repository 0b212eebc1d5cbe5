import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def command(tmp_path_factory: pytest.TempPathFactory) -> str:
    """The binary that $BALLAST names, or else one built from this checkout."""
    if not os.environ.get("BALLAST"):
        built = tmp_path_factory.mktemp("bin") / "ballast"
        subprocess.run(["go", "build", "-o", built, "./cmd/ballast"], cwd=Path(__file__).parents[3], check=True)
        os.environ["BALLAST"] = str(built)
    return os.environ["BALLAST"]
