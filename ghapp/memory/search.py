"""What a memory can be found by: its words, its paths, its kind and who vouches for it."""

from collections.abc import Collection

from msgspec import Struct

from ghapp.memory.model import Memory
from ghapp.text.files import folders_of
from ghapp.text.words import terms_in

_SEARCHED_PLACES = 20


class Search(Struct, frozen=True):
    """A memory must meet every condition that is given."""

    words: str = ""
    paths: tuple[str, ...] = ()  # files or folders
    kind: str = ""
    stated: bool = False  # by a person or an agent

    def labels(self) -> set[str]:
        return {
            *(f"word:{term}" for term in terms_in(self.words)),
            *(f"in:{path.strip('/')}" for path in self.paths),
            *([f"kind:{self.kind}"] if self.kind else []),
            *(["stated"] if self.stated else []),
        }


def labels_of(memory: Memory) -> set[str]:
    """A memory fits a search if it has all of the search's labels."""
    paths = {cited.path for cited in memory.citations}
    return {
        *(f"word:{term}" for term in search_terms(memory)),
        *(f"in:{place.strip('/')}" for path in paths for place in (path, *folders_of(path))),
        f"kind:{memory.kind}",
        *(["stated"] if memory.is_stated else []),
    }


def search_terms(memory: Memory) -> Collection[str]:
    cited = {f"{citation.path} {citation.value}" for citation in memory.citations[:_SEARCHED_PLACES]}
    return terms_in(" ".join((memory.subject, memory.fact, memory.reason if memory.is_stated else "", *cited)))
