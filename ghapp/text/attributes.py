"""Reads which files a repository marks as generated in its .gitattributes."""

from ghapp.text.document import Tree
from ghapp.text.files import folders_of
from ghapp.text.globs import matches

_ATTRIBUTE = "linguist-generated"
_SET = (_ATTRIBUTE, f"{_ATTRIBUTE}=true")


def is_marked_generated(path: str, tree: Tree) -> bool:
    """As in git, the last matching line of the innermost file decides."""
    for folder in (*folders_of(path), ""):
        document = tree.document(f"{folder}.gitattributes")
        for line in reversed(document.lines if document else []):
            if _ATTRIBUTE in line and not line.lstrip().startswith("#"):
                pattern, *attributes = line.split()
                if matches(pattern, path.removeprefix(folder)):
                    return any(attribute in _SET for attribute in attributes)
    return False
