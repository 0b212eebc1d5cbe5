"""A trained model."""

from __future__ import annotations

import os
from pathlib import Path


class Model:
    """A trained model. content is the bytes of its file."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.content)


def load(path: str | os.PathLike[str]) -> Model:
    return Model(Path(path).read_bytes())
