from __future__ import annotations

import html
from dataclasses import dataclass, field
from pathlib import Path

from ._session import FilePath


@dataclass(frozen=True)
class Report:
    """An offline page, which a notebook shows when it is the value of a cell."""

    html: str = field(repr=False)

    def save(self, file: FilePath) -> None:
        Path(file).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's. Within it, a bare
        # "#name" would lead to the notebook's own address.
        page = html.escape(self.html.replace('href="#', 'href="about:srcdoc#'))
        return (
            f'<iframe title="Propense report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 80vh; border: 0" srcdoc="{page}"></iframe>'
        )
