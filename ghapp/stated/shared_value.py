"""The value that stated citations share, and whether they share it for a reason."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ghapp.masking import NUMBER
from ghapp.memory.data_values import COMMENTING, HINTING, pins_a_dependency
from ghapp.memory.model import Citation
from ghapp.memory.topics import Relation, relation_of, topic_of
from ghapp.text.files import is_changelog, is_test
from ghapp.text.lines import records_the_past
from ghapp.text.names import words_in
from ghapp.text.values import MAX_VALUE_LENGTH, is_distinctive, is_number, rarity

_LONG_ENOUGH_TO_BE_UNIQUE = 12
_DEFINED_TEXT = re.compile(r"""[:=]\s*(?:(["'`])([^"'`]+)\1|([^\s"'`(){}\[\],;]+))\s*[,;]?\s*(?:(?:#|//) .*)?$""")
_DEFINITION_START = re.compile(r"""v?|[^(),|]{1,100}?(?:[:=>]|#define \w+)\s*["'`]?[\w./:-]{0,60}""")
_DEFINITION_END = re.compile(r"""[\w./-]{0,60}["'`]?(?:</[\w.-]+>|\.freeze| as const)?[,;]?\s*(?:(?:#|//|/\*).*)?""")
_VERSION_LABEL = re.compile(r"(version|release)[\W_]*((is|string|str)\W+)?v?$")
_LABEL_WORDS = 5
_SYNC_TALK = words_in(
    """
    these those two three both all each every other must should always need needs stay stays keep kept sync
    synchronized step lockstep match matches matching same equal identical agree together change changes changed
    update updated bump bumped when whenever one line lines place places file files here there have has hold holds
    say says that they them their also too if not never across between consistent number
    """
)


def with_shared_value(
    citations: Sequence[Citation], statement: str, *, is_vouched_for: bool = False
) -> tuple[Citation, ...] | None:
    """The citations pointing at a value that each of them holds; None if the statement is about no such value.

    Where a person vouches for the link, a number such as 250 needs no names to back it.
    """
    if len(citations) < 2 or any(not cited.line or is_changelog(cited.path) for cited in citations):
        return None
    texts = [cited.lines for cited in citations]
    candidates = {value for lines in texts for text in lines for value in _values_in(text)}
    for value in sorted(candidates, key=lambda v: (-rarity(v), column_of(v, statement) is None, not is_number(v), v)):
        pointed = []
        for cited in citations:
            if not (found := _pointing_at(value, cited)):
                break
            pointed.append(found)
        else:
            is_telling = is_distinctive(value) or (is_vouched_for and rarity(value) > 0)
            if _is_about(statement, pointed) and (is_telling or _all_related(pointed, strictly=True)):
                return tuple(pointed)
    return None


def confidence_in(citations: Sequence[Citation]) -> float:
    """For places that share a value on nothing but someone's word."""
    return COMMENTING if is_distinctive(citations[0].value) and _all_related(citations) else HINTING


def column_of(value: str, text: str) -> int | None:
    """Where the value stands in the text as a whole, not as part of a longer number or name."""
    if value not in text:
        return None
    if is_number(value):
        return next((match.start() for match in NUMBER.finditer(text) if match[0] == value), None)
    match = re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-]|\.\w)", text)
    return match.start() if match else None


def _values_in(text: str) -> set[str]:
    """Numbers, and a string that the line defines. A string that is merely used is no one's to keep in step."""
    values = {match[0] for match in NUMBER.finditer(text) if not _is_part_of_a_name(text, match)}
    defined = _DEFINED_TEXT.search(text)
    string = (defined[2] or defined[3]) if defined else ""
    if string and len(string) <= MAX_VALUE_LENGTH and is_distinctive(string) and not any(map(is_distinctive, values)):
        values.add(string)
    return values


def _is_part_of_a_name(text: str, number: re.Match[str]) -> bool:
    return number[0].isdigit() and re.search(r"[^\W\d]{2}$", text[: number.start()][-2:]) is not None


def _pointing_at(value: str, cited: Citation) -> Citation | None:
    """Only `line`, `text` and the value are right in the result: a range must be anchored anew."""
    for offset, text in enumerate(cited.lines):
        if (column := column_of(value, text)) is not None and not records_the_past(text):
            above = (*reversed(cited.lines[:offset]), *cited.before)
            return replace(cited, line=cited.line + offset, text=text, before=above, value=value, column=column)
    return None


def _is_about(statement: str, citations: Sequence[Citation]) -> bool:
    """Whether the statement names the value, or something on the lines, or nothing but their being in step."""
    cited = " ".join(f"{citation.path} {citation.text}" for citation in citations)
    specific = words_in(statement) - _SYNC_TALK
    return (
        not specific
        or column_of(citations[0].value, statement) is not None
        or not specific.isdisjoint(words_in(cited))
        or all("version" in text.lower() for text in (statement, cited))
        or any(citation.path.rpartition("/")[2] in statement for citation in citations)
    )


def _all_related(citations: Sequence[Citation], *, strictly: bool = False) -> bool:
    reached, waiting = [citations[0]], list(citations[1:])
    for citation in reached:
        related = [other for other in waiting if _related(citation, other, strictly)]
        waiting = [other for other in waiting if other not in related]
        reached += related
    return not waiting


def _related(first: Citation, second: Citation, strictly: bool) -> bool:
    if is_test(first.path) and is_test(second.path):  # tests make their values up
        return False
    relation = relation_of(topic_of(first), topic_of(second))
    if relation in (Relation.SAME, Relation.RIVAL):
        return relation is Relation.SAME
    if pins_a_dependency(first) or pins_a_dependency(second):
        pin, other = (first, second) if pins_a_dependency(first) else (second, first)
        pinned, named = topic_of(pin).names, topic_of(other).names
        is_named = bool(pinned) and (pinned <= (named or words_in(other.path)) or (bool(named) and named <= pinned))
        return is_named and not pins_a_dependency(other) and (_defines(other) or _calls_it_a_version(other))
    if len(first.value) >= _LONG_ENOUGH_TO_BE_UNIQUE and re.search(r"\d|://", first.value):
        return True
    if not (_defines(first) or _defines(second)):  # two mentions, as in prose or test data
        return False
    if relation is Relation.UNNAMED:
        pairs = ((first, second), (second, first))
        is_version = any(_is_own_version(one) and _calls_it_a_version(other) for one, other in pairs)
        return is_version and not strictly and first.path != second.path
    return not _label(first).isdisjoint(_label(second))


def _defines(citation: Citation) -> bool:
    """Whether the line does nothing but give the value a name."""
    before, after = citation.around_value
    return _DEFINITION_START.fullmatch(before) is not None and _DEFINITION_END.fullmatch(after) is not None


def _is_own_version(citation: Citation) -> bool:
    return topic_of(citation).is_own and _defines(citation) and _calls_it_a_version(citation)


def _calls_it_a_version(citation: Citation) -> bool:
    before = citation.text[: citation.column].lower()
    return _VERSION_LABEL.search(before) is not None or citation.text.removeprefix("v") == citation.value


def _label(citation: Citation) -> frozenset[str]:
    """The names in the last few words before the value."""
    return words_in(" ".join(citation.text[: citation.column].split()[-_LABEL_WORDS:]))
