"""The values that a fact states, held against the lines that it cites. Nothing else in prose can be checked."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ghapp.index.settings import setting_at
from ghapp.masking import NUMBER
from ghapp.memory.model import Citation
from ghapp.text.document import Document
from ghapp.text.names import words_in
from ghapp.text.values import is_distinctive, is_number

_REFERENCE = re.compile(r"(?<=\w):\d+(?:-\d+)?\b|#\d+|(?i:\blines? )\d+(?:-\d+)?")
_BEFORE_NO_CLAIM = re.compile(  # another time, an example or a bound; or a prohibition, to the end of its clause
    r"(?i)\b(since|before|after|until|from|than|was|were|not|never|like|e\.g\.,?|such as|as of|instead of|at least"
    r"|past|beyond|below|above|under|over|exceeds?"
    r"|(added|introduced|removed|deprecated|fixed) in)\W{1,3}(\w+\W{1,2})?v?$"
    r"|\b(do not|don't|must not|mustn't|should not|never|(?<!to )avoid)\b(?:(?![.,;:!?]\s|\b(?:is|are|that)\b).)*$"
)
_AFTER_NO_CLAIM = re.compile(  # an open end, or a count of places
    r"(?i)\+(?!\w)|\s+(or|and) (later|newer|higher|more|above|earlier|older|lower|less|below)\b"
    r"|\s+(other |more )?(places?|files?|lines?|locations?|copies|spots?)\b"
)
_LAST_VALUE = re.compile(
    r"""(?:[:=>]|\w ) *(?:["'v]{0,2}(?P<number>\d[\d.]*)["']?|["'](?P<string>[^"']+)["'])[ ,;]*(?:$|#|//)"""
)
_UNIT_FACTORS = (1, 60, 100, 1000, 1024, 3600, 60_000, 86_400, 1_000_000, 1024 * 1024)


class Contradiction(NamedTuple):
    citation: Citation
    stated: str
    found: str


def contradiction(fact: str, citations: Sequence[Citation]) -> Contradiction | None:
    """A cited line that holds another value than the one which the fact states."""
    stated = _stated_numbers(fact, citations)
    everywhere = [number for cited in citations for text in cited.lines for number in NUMBER.findall(text)]
    unsupported = [claim for claim in stated if not any(_agree(claim, number) for number in everywhere)]
    for cited in citations:
        here = [number for text in (cited.value, *cited.lines) for number in NUMBER.findall(text)]
        if any(_agree(claim, number) for claim in stated for number in here):
            continue
        for claim in filter(is_distinctive, stated):
            if found := next((number for number in here if _form(number) == _form(claim)), None):
                return Contradiction(cited, claim, found)
        if clash := _assigned_otherwise(fact, cited, unsupported):
            return clash
    return None


def mentions(text: str, value: str) -> bool:
    return reworded(text, [(value, "")]) != text


def reworded(text: str, swaps: Iterable[tuple[str, str]]) -> str:
    """The text with each old value, name or path replaced by the new one, wherever it stands as a whole."""
    new_by_old = {old: new for old, new in swaps if old in text}
    if not new_by_old:
        return text
    spared = [match.span() for match in _REFERENCE.finditer(text)]
    numbers = {match.span() for match in NUMBER.finditer(text)}

    def swap(match: re.Match[str]) -> str:
        is_whole = not is_number(match[0]) or (match.span() in numbers and _is_a_claim(text, *match.span(), spared))
        return new_by_old[match[0]] if is_whole else match[0]

    longest_first = sorted(new_by_old, key=len, reverse=True)
    return re.sub("|".join(map(_as_a_whole, longest_first)), swap, text)


def _as_a_whole(old: str) -> str:
    return re.escape(old) if is_number(old) else rf"(?<![\w/-]){re.escape(old)}(?![\w-]|[./]\w)"


def _stated_numbers(fact: str, citations: Sequence[Citation]) -> list[str]:
    spared = [match.span() for match in _REFERENCE.finditer(fact)]
    for path in {cited.path for cited in citations if NUMBER.search(cited.path)}:
        fact = fact.replace(path, "_" * len(path))
    return [match[0] for match in NUMBER.finditer(fact) if _is_a_claim(fact, match.start(), match.end(), spared)]


def _is_a_claim(text: str, start: int, end: int, spared: list[tuple[int, int]]) -> bool:
    """Not a line number, a count of places, part of a name such as UTF-8, a bound, or a value of the past."""
    return not (
        any(first <= start < last for first, last in spared)
        or _BEFORE_NO_CLAIM.search(text, max(0, start - 200), start)
        or _AFTER_NO_CLAIM.match(text, end)
        or (text[start:end].isdigit() and re.search(r"[^\W\d]{2}[-/]?$|[A-Za-uw-z_]$", text[:start][-3:]))
    )


def _form(number: str) -> str:
    if "." in number:
        return "version" if number.count(".") > 1 else "decimal"
    return "integer" if number.isdigit() else "date" if "-" in number else "hash"


def _agree(claim: str, number: str) -> bool:
    """Also 3.11 with 3.11.7, a short hash with a long one, and 30 seconds with 30000 milliseconds."""
    if claim == number or number.startswith(f"{claim}.") or (_form(claim) == "hash" and number.startswith(claim)):
        return True
    if not {_form(claim), _form(number)} <= {"integer", "decimal"}:
        return False
    try:
        smaller, larger = sorted((float(claim), float(number)))
    except ValueError:
        return False
    return any(abs(smaller * factor - larger) < 1e-9 for factor in _UNIT_FACTORS)


def _assigned_otherwise(fact: str, cited: Citation, unsupported: list[str]) -> Contradiction | None:
    """A short number or a string counts only where the fact names what the line assigns it to."""
    document = Document(list(cited.lines))
    for line, text in enumerate(document.lines, 1):
        last = _LAST_VALUE.search(text)
        value = (last["string"] or last["number"]) if last else ""
        setting = setting_at(cited.path, document, line, last.start(last.lastindex or 0), value) if last else None
        for name in setting.names if setting else ():
            claims = [claim for claim in unsupported if is_number(value) and _form(claim) == _form(value)]
            if claims and (name in fact or words_in(name) <= words_in(fact)):
                return Contradiction(cited, claims[0], value)
            said = re.search(rf"""{re.escape(name)}`? (?:is(?: set to)?|=|equals|must be) [`"']+([^`"']+)[`"']""", fact)
            if said and not is_number(value) and said[1] not in text and not said[1].isupper():
                return Contradiction(cited, said[1], value)
    return None
