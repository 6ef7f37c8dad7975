"""Every formula for the id of a memory and the key of a finding.

Tombstones and feedback hold the ids, and comments on GitHub hold the keys. So a formula that changes revives what was
forgotten, or repeats a comment.
"""

from collections.abc import Iterable

from ghapp.masking import shape
from ghapp.memory.model import QUOTED, TERM_NAMES, Citation, Kind, Memory, Terms, digest
from ghapp.text.values import is_number

_WITHOUT_QUOTES = str.maketrans("", "", "`\"'")


def place_keys(citation: Citation) -> list[str]:
    """Names for the cited place that outlast moves, renames and a rebuild. The first is today's."""
    masked = shape("0".join(citation.around_value) if citation.value else citation.text)
    # With a string masked, little may be left to tell a line from the next one in its list.
    is_ambiguous = citation.has_lookalikes or (citation.value and not is_number(citation.value))
    context = (*citation.before[:1], *citation.scope) if is_ambiguous else ()
    keys = [digest(path, masked, *context) for path in (citation.path, *citation.former_paths)]
    return [*keys, citation.origin] if citation.origin else keys


def text_key(text: str) -> str:
    """Names a sentence whatever its letter case, spacing, quotes and final stop."""
    return digest("text", " ".join(text.casefold().translate(_WITHOUT_QUOTES).split()).rstrip(".! "))


def terms_key(terms: Terms) -> str:
    """Two rules or conventions with the same terms are one, however they are worded."""
    return digest("terms", *(getattr(terms, name) for name in TERM_NAMES))


def file_id(path: str) -> str:
    return digest(path)[:12]


def tree_memory_id(kind: Kind, *names: str) -> str:
    """For a memory that is made on the spot. The names must be the same whenever the same thing is found."""
    return digest(kind, *names)


def follower_id(source: str, target: str) -> str:
    return digest("companion", file_id(source), file_id(target))


def sibling_id(folder: str, ending: str, pattern: str) -> str:
    return digest("sibling", file_id(folder), f"new:{ending}", pattern)


def copies_id(one: str, other: str) -> str:
    return digest("mirror", *(file_id(path) for path in sorted((one, other))))


def value_link_id(place: str, commit: str) -> str:
    return digest("value", place, commit)


def value_place_id(commit: str, path: str, masked: str, line: int, column: int) -> str:
    return digest(commit, path, masked, str(line), str(column))


def value_family_id(*names: str) -> str:
    return digest("values", *names)


def marked_block_id(path: str, name: str) -> str:
    return digest("marker", path, name)


def marker_id(*blocks: str) -> str:
    return digest("declared", *blocks)


def stated_id(*keys: str) -> str:
    """Of its terms if it has a check, else of a note's text or a link's places."""
    return digest("stated", *keys)


def configured_id(terms: Terms, note: str) -> str:
    return digest("configured", terms_key(terms), note)


def provisional_id(pull: int, places: Iterable[str]) -> str:
    return digest("provisional", str(pull), *sorted(places))


def habit_id(terms: Terms) -> str:
    return digest("learned", terms_key(terms))


def quoted_id(text: str, scopes: Iterable[str]) -> str:
    return digest(QUOTED, text_key(text), *scopes)


def one_name_id(source: str, name: str) -> str:
    return digest("one name", file_id(source), name)


def id_today(memory: Memory) -> str:
    """Version 0.2.0 named a link between files by the paths that they had first."""
    if len(memory.citations) != 2 or not any(cited.former_paths for cited in memory.citations):
        return memory.id
    formula = {Kind.COMPANION: follower_id, Kind.COPY: copies_id}.get(memory.kind)
    return formula(*(cited.path for cited in memory.citations)) if formula else memory.id


def check_id(check: str) -> str:
    """Feedback on a whole check is kept like that on a memory."""
    return digest("check", check)


def file_key(path: str) -> str:
    """Whatever a file lacks has one key, so that it is not said again when another check comes to speak."""
    return digest("companion", file_id(path))


def new_file_key(path: str) -> str:
    return digest(path)


def value_key(place: Citation) -> str:
    return digest("value", place_keys(place)[-1])


def default_key(path: str, name: str) -> str:
    return digest("default", file_id(path), name)


def name_key(path: str, line: str) -> str:
    return digest("rename", file_id(path), line.strip())


def path_key(path: str, line: str) -> str:
    return digest("path", file_id(path), line.strip())


def quote_key(path: str, line: str) -> str:
    return digest("quote", file_id(path), line.strip())


def dead_link_key(path: str, destination: str) -> str:
    return digest("link", file_id(path), destination)


def contents_key(path: str, anchor: str) -> str:
    return digest("contents", file_id(path), anchor)


def copy_key(path: str, above: str, line: str) -> str:
    return digest("mirror", file_id(path), above, line)


def sync_key(path: str, line: str) -> str:
    return digest("sync", file_id(path), line.strip())


def declared_key(place: str) -> str:
    return digest("declared", place)


def marker_fault_key(path: str, problem: str) -> str:
    return digest("marker", path, problem)


def rule_key(then: str, require: str) -> str:
    return digest("rule", then, require)


def convention_key(memory_id: str, *place: str) -> str:
    return digest("convention", memory_id, *place)
