"""The report of a fit, for a terminal, a file or a notebook."""

from dataclasses import dataclass
from html import escape

from sortal._tables import Path


@dataclass(frozen=True, repr=False)
class Report:
    """A notebook shows the page, and `print` the summary."""

    text: str
    html: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and the notebook's apart.
        return f'<iframe sandbox srcdoc="{escape(self.html)}" style="width:100%;height:48em;border:0"></iframe>'

    def save(self, path: Path) -> None:
        """Write the page."""
        with open(path, "w", encoding="utf-8") as file:
            file.write(self.html)
