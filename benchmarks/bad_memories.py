"""Makes up memories about a real tree, each bad in one way, and good ones as a control."""

import re
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from ghapp.memory.anchors import cite
from ghapp.memory.model import Citation
from ghapp.memory.verification import find_spot
from ghapp.text.files import is_changelog

VERSION = re.compile(r"(?<![\w.])v?(\d+\.\d+\.\d+)(?![\w.+-])")
MAX_FILES = 400
UNRELATED_FACTS = [
    "The invoice rounding rule must match in both places.",
    "Always wrap database errors before returning them.",
    "The shipping surcharge and the loyalty discount change together.",
    "Never deploy on a Friday, or the gremlins get out.",
    "Keep the mascot's colour the same everywhere.",
    "Timestamps of payments are stored in UTC.",
]


class Plant(NamedTuple):
    flaw: str
    fact: str
    citations: tuple[Citation, ...]  # anchored as the fact would have them


def plants(repository, tip, earlier, count, random):
    """Up to `count` of each flaw. `earlier` is an older commit, which tells whether two lines got a value apart."""
    tree = repository.tree(tip)
    listing = repository.run("grep", "-lzIE", r"[0-9]+\.[0-9]+\.[0-9]+", tip, may_find_nothing=True).decode()
    paths = [name.partition(":")[2] for name in listing.split("\0") if name]
    paths = [path for path in random.sample(paths, min(len(paths), MAX_FILES)) if not is_changelog(path)]
    lines = [line for path in paths for line in _version_lines(path, tree, random)]
    by_value = defaultdict(list)
    for line in lines:
        by_value[line.value].append(line)
    shared = [group for group in by_value.values() if len(group) > 1]
    old = repository.tree(earlier)
    makers = {
        "missing": lambda: _missing(*random.sample(lines, 2), random),
        "irrelevant": lambda: _irrelevant(random.sample(random.choice([lines, random.choice(shared)]), 2), random),
        "coincidence": lambda: _coincidence(*random.sample(random.choice(shared), 2), old),
        "contradicted": lambda: _contradicted(*random.sample(lines, 2), random),
        "control": lambda: _control(*random.sample(random.choice(shared), 2)),
    }
    used = set()
    for flaw, make in makers.items() if shared else ():
        wanted = count
        for _ in range(200 * count):
            made = make()
            if wanted and made and used.isdisjoint(citation.label for citation in made[1]):
                used.update(citation.label for citation in made[1])
                wanted -= 1
                yield Plant(flaw, *made)


def _version_lines(path, tree, random):
    document = tree.document(path)
    texts = [(number, document.text(number)) for number in range(1, len(document.lines) + 1)] if document else []
    matches = [(number, match) for number, text in texts if len(text) < 200 and (match := VERSION.search(text))]
    return [
        cite(path, document, number, value=match[1], column=match.start(1))
        for number, match in random.sample(matches, min(len(matches), 150))
    ]


def _in_step(first, second, value):
    return f"The version {value} in {first.path} must match the one in {second.path}."


def _missing(first, second, random):
    """A file that is not there, or a line that its file does not have."""
    text = f'FROBNICATOR_RELEASE_{random.randrange(10**6)}X = "{first.value}"'
    path = random.choice([second.path, f"{second.path}.d/settings.cfg"])
    invented = Citation(path, 10**6, text=text, value=first.value, column=text.index('"') + 1)
    return _in_step(first, invented, first.value), (first, invented)


def _irrelevant(citations, random):
    return f"{random.choice(UNRELATED_FACTS)} (Rule {''.join(random.choices('QXZJ', k=8))}.)", tuple(citations)


def _coincidence(first, second, old):
    """The value follows another name in each, and only one of them had it earlier."""
    if _name(first) != _name(second) and _had(first, old) != _had(second, old):
        return _in_step(first, second, first.value), (first, second)
    return None


def _name(citation):
    """The last word before the value; for a `version` key, the word before that, if need be on the line above."""
    words = re.findall(r"[a-z][a-z0-9_-]+", citation.text[: citation.column].lower())
    if words[-1:] == ["version"] and not (words := words[:-1]) and citation.before:
        words = re.findall(r"[a-z][a-z0-9_-]+", citation.before[0].lower().partition("</")[0])
    return [word.rstrip("0123456789") for word in words[-1:]]


def _had(citation, tree):
    return find_spot(citation, tree).value == citation.value


def _contradicted(first, second, random):
    """A value that the one cited line lacks, or that only one of two has."""
    if first.value in second.text:
        return None
    if random.random() < 0.5:
        return f"The version pinned in {second.path} is {first.value}.", (second,)
    claimed = replace(second, text=second.text.replace(second.value, first.value, 1), value=first.value)
    return _in_step(first, second, first.value), (first, random.choice([second, claimed]))


def _control(first, second):
    """The very same line in two files."""
    if first.text == second.text and first.path != second.path and len(first.text) > 30:
        return _in_step(first, second, first.value), (first, second)
    return None
