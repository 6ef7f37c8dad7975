"""Markdown links into one repository."""

from dataclasses import dataclass
from urllib.parse import quote

from ghapp.memory.model import ChangeRef, Citation
from ghapp.render.markdown import code

# GitHub renders these files, and a line anchor only works in their source view.
_RENDERED = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".textile", ".csv", ".tsv")
_MAX_URL_PATH = 2000


@dataclass(frozen=True)
class Links:
    repository_url: str

    def place(self, commit: str, path: str, line: int = 0, end_line: int = 0) -> str:
        """A permalink, labelled `path:line`."""
        label = code(Citation(path, line, end_line).label)
        url = self.place_url(commit, path, line, end_line)
        return f"[{label}]({url})" if url else label

    def place_url(self, commit: str, path: str, line: int = 0, end_line: int = 0) -> str:
        """Empty for a path that is too long."""
        address = quote(path, errors="replace")
        if len(address) > _MAX_URL_PATH:
            return ""
        if line:
            address += "?plain=1" if path.lower().endswith(_RENDERED) else ""
            address += f"#L{line}-L{end_line}" if end_line > line else f"#L{line}"
        view = "tree" if path.endswith("/") else "blob"
        return f"{self.repository_url}/{view}/{quote(commit)}/{address}"

    def commit(self, commit: str) -> str:
        return f"[{code(commit[:7])}]({self.repository_url}/commit/{quote(commit)})"

    def pull(self, number: int) -> str:
        return f"[#{number}]({self.repository_url}/pull/{number})"

    def change(self, change: ChangeRef) -> str:
        return self.pull(change.pull) if change.pull else self.commit(change.commit)
