"""A report's page, as a notebook shows it."""

from __future__ import annotations

import html
import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Report:
    """One HTML page that works offline. A notebook shows it as the value of a cell."""

    html: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page."""
        Path(path).expanduser().write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and the notebook's apart.
        return f'<iframe title="Ballast report" sandbox width="100%" height="800" srcdoc="{html.escape(self.html)}"></iframe>'
