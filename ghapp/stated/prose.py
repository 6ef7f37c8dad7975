"""Reads a statement out of what follows `/lockstep remember`."""

import re

from ghapp.errors import LockstepError
from ghapp.memory.model import TERM_NAMES, Terms
from ghapp.memory.terms import files_matching
from ghapp.stated.citations import citations_in, words_of
from ghapp.stated.statements import MAX_LENGTHS, Statement
from ghapp.text.document import Tree

# Phones turn two hyphens into a dash.
_OPTION = re.compile(
    r"""(?<!\S)(?:--|[\u2013\u2014])(when|then|applies[-_]to|require|forbid|where|fact)(?:=|\s+)"""
    r"""(?:`([^`]+)`|"([^"]+)"|'([^']+)'|\u201c([^\u201d]+)\u201d|(\S+))"""
)
_WHEN_THEN = re.compile(r"(?is)\b(?:when|whenever|if)\b(.+?)\bthen\b(.+)")
_MAX_LENGTH = 3 * MAX_LENGTHS["fact"]


def statement_in(prose: str, tree: Tree) -> Statement:
    """It takes the options of `lockstep remember`. Without them, "when A then B" is a rule, and one glob a scope."""
    if len(prose) > _MAX_LENGTH:
        raise LockstepError(f"this has {len(prose)} characters, and a fact may have {MAX_LENGTHS['fact']}. Shorten it.")
    options: dict[str, str] = {}
    for name, *values in _OPTION.findall(prose):
        if (key := name.replace("-", "_")) in options:
            raise LockstepError(f"--{name} is given twice. Write a command for each rule.")
        options[key] = "".join(values)
    fact = f"{options.get('fact', '')} {_OPTION.sub('', prose)}".strip()
    terms = Terms(**{name: options[name] for name in TERM_NAMES if name in options}, is_inferred=False)
    if not options.keys() - {"fact"}:
        terms = _implied_terms(fact, tree)
    return Statement("", fact, [] if terms.when else citations_in(fact, tree), terms=terms)


def _implied_terms(fact: str, tree: Tree) -> Terms:
    globs = _globs_in(fact, tree)
    halves = match.groups() if (match := _WHEN_THEN.search(fact)) else ()
    named = [[*_globs_in(half, tree), *citations_in(half, tree)] for half in halves]
    if named and all(len(paths) == 1 and not re.search(r"[:#]L?\d", paths[0]) for paths in named):
        return Terms(when=named[0][0], then=named[1][0])
    if len(globs) > 1 or (globs and any(":" not in cited for cited in citations_in(fact, tree))):
        raise LockstepError(
            "it is unclear which of these paths leads. For a rule, write `--when GLOB --then GLOB`. "
            "For a note on some files, write `--applies-to GLOB`."
        )
    return Terms(applies_to=globs[0]) if globs else Terms()


def _globs_in(prose: str, tree: Tree) -> list[str]:
    """Stars also mark emphasis and pointers, so a glob has a folder in it, or matches a file by its ending."""
    words = (word for word, _ in words_of(prose) if "*" in word and "://" not in word and " " not in word)
    plain = (word for word in words if not re.fullmatch(r"(\*+)[^*/][^*]*[^*/]\1", word))
    return list(dict.fromkeys(w for w in plain if "/" in w or ("*." in w and files_matching(w, tree))))
