from __future__ import annotations

import html
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ._session import FilePath

# The page speaks of commands and files in the folder of a fit, and a table in memory has none.
_WITHOUT_A_FOLDER = {
    r'(?s)<section id="rerun">.*?</section>\n': "",
    r'<pre class="command">.*?</pre>\n(<p class="note">The table came .*?</p>\n)?': (
        "<p><code>propense.Review</code> draws the rows and takes in the answers.</p>\n"
    ),
    r"(\. In|, and then run this in) the folder of this page[^<:]*:": ".",
    r" in <code>review/</code>": "",
    r'<a href="hidden\.csv">hidden\.csv</a> lists .*? with all its cells\. ': "",
}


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

    @classmethod
    def _of_fit(cls, page: str) -> Self:
        for pattern, replacement in _WITHOUT_A_FOLDER.items():
            page = re.sub(pattern, replacement, page)
        return cls(page)
