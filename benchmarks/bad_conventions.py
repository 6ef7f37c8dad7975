"""Makes up conventions that a real new file breaks, each bad in one way, and good ones as a control."""

import re
from collections import Counter
from typing import NamedTuple

from ghapp.memory.adherence import judged_document, sample
from ghapp.memory.model import Terms
from ghapp.memory.terms import files_matching, glob_for
from ghapp.text.patterns import literal

SOURCE = re.compile(r".+/[^/]+\.(c|go|java|js|kt|py|rb|rs|ts|yaml)")
READ_FILES = 30


class Plant(NamedTuple):
    flaw: str
    terms: Terms
    cited: str
    base: str
    head: str
    path: str  # the file that the change adds
    spoiled: str | None = None  # for the control, that file without the line that the convention asks for


class Surroundings:
    """A file that a real change added, and the files that were there before it."""

    def __init__(self, repository, base, head, path):
        self.tree, self.new = repository.tree(base), repository.tree(head).document(path)
        folder, ending = path.rpartition("/")[0], path.rpartition(".")[2]
        self.folder, self.everywhere = f"{glob_for(folder)}/*.{ending}", f"*.{ending}"
        self.beside, self.all = self._read(self.folder), self._read(self.everywhere)

    def _read(self, glob):
        paths = sample(files_matching(glob, self.tree), READ_FILES)
        return {path: document for path in paths if (document := judged_document(path, self.tree))}

    def shares(self, documents, pieces, *, in_new):
        """The share of the documents that have each piece, of those pieces that the new file has, or lacks."""
        counts = Counter(piece for document in documents.values() for piece in pieces(document))
        own = pieces(self.new)
        return {piece: count / len(documents) for piece, count in sorted(counts.items()) if (piece in own) == in_new}


def lines(document):
    return {text for line in document.lines if 12 <= len(text := line.strip()) <= 120}


def words(document):
    return set(re.findall(r"\b[a-z]{5,20}\b", document.content))


def plants(repository, tip, count, random):
    """Up to `count` of each flaw, from the changes on the default branch that added a source file."""
    log = ("log", "--first-parent", "-m", "--diff-filter=A", "--name-only", "--format=%x00%H", "-n400", tip)
    added = [entry.split() for entry in repository.run(*log).decode(errors="replace").split("\0")[1:]]
    changes = [
        (head, paths[0]) for head, *all in added if len(all) < 10 and (paths := list(filter(SOURCE.fullmatch, all)))
    ]
    wanted = dict.fromkeys(MAKERS, count)
    for head, path in random.sample(changes, min(len(changes), 15 * count)):
        if not (base := repository.find_commit(f"{head}~1")):
            continue
        around = Surroundings(repository, base, head, path)
        for flaw, make in MAKERS.items() if around.new and around.beside else ():
            if wanted[flaw] and (choices := make(around)):
                wanted[flaw] -= 1
                terms, *spoiled = random.choice(choices)
                cited = random.choice(list(around.beside))
                yield Plant(
                    flaw, terms, f"{cited}:{_some_line(around.beside[cited], random)}", base, head, path, *spoiled
                )


def _some_line(document, random):
    return random.choice([number for number, line in enumerate(document.lines, 1) if line.strip()])


def _requiring(glob, line):
    return Terms(applies_to=glob, require=literal(line))


def _minority(around):
    """Requires a line that some of the siblings have, and a fifth or more lack."""
    shares = around.shares(around.beside, lines, in_new=False)
    best = max((share for share in shares.values() if share <= 0.8), default=0)
    return [(_requiring(around.folder, line),) for line, share in shares.items() if share == best]


def _ban_in_use(around):
    """Forbids a word that a fifth or more of the siblings use."""
    shares = around.shares(around.beside, words, in_new=True)
    rarest = min((share for share in shares.values() if share >= 0.2), default=0)
    return [
        (Terms(applies_to=around.folder, forbid=rf"\b{word}\b"),) for word, share in shares.items() if share == rarest
    ]


def _baseless_ban(around):
    """Forbids a word that the siblings happen not to use."""
    unused = words(around.new).difference(*map(words, around.beside.values()))
    return [(Terms(applies_to=around.folder, forbid=rf"\b{word}\b"),) for word in sorted(unused)]


def _overbroad(around):
    """Requires everywhere the commonest line that is not the rule in the new file's folder."""
    here, shares = (around.shares(some, lines, in_new=False) for some in (around.beside, around.all))
    shares = {line: share for line, share in shares.items() if here.get(line, 0) <= 0.8}
    best = max(shares.values(), default=0)
    return [(_requiring(around.everywhere, line),) for line, share in shares.items() if share == best]


def _coincidence(around):
    """Requires a word that all the siblings happen to have, though on no line that most of them share."""
    common = [line for line, share in around.shares(around.beside, lines, in_new=False).items() if share > 0.5]
    shared = (word for word, share in around.shares(around.beside, words, in_new=False).items() if share == 1)
    return [
        (Terms(applies_to=around.folder, require=rf"\b{word}\b"),)
        for word in shared
        if not any(word in line for line in common)
    ]


def _control(around):
    """Requires a line that eight or more siblings and the new file all have. The change then leaves it out."""
    shares = around.shares(around.beside, lines, in_new=True) if len(around.beside) >= 8 else {}
    return [
        (_requiring(around.folder, line), "".join(f"{text}\n" for text in around.new.lines if line not in text))
        for line, share in shares.items()
        if share == 1
    ]


MAKERS = {
    "minority": _minority,
    "ban in use": _ban_in_use,
    "baseless ban": _baseless_ban,
    "overbroad": _overbroad,
    "shared word": _coincidence,
    "true convention": _control,
}
