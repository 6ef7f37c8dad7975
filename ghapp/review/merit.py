"""The chance that a maintainer would call something a rule, by the models that `benchmarks/listing/fit.py` fits."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise
from math import log1p
from pkgutil import get_data

from msgspec import json

from ghapp.memory.model import Kind, Memory
from ghapp.review.scorer import chance_of
from ghapp.text import files
from ghapp.text.values import is_number

Features = Mapping[str, float]
_ROLES = (files.is_changelog, files.is_lock, files.is_manifest, files.is_sample, files.is_manual, files.is_code)
_STEM_LENGTH = 6
DESCRIPTION, RULE = 0.5, 0.9  # the confidence of a passage that surely states no rule, and of one that surely does
LIKELY, POSSIBLE = 0.55, 0.3  # what is only possible is told beside something likely
ON_TOPIC = 0.25  # each topic is rare, so its chances run low


def chance(model: str, features: Features) -> float:
    return chance_of(_models()[model], features)


def merit_of(memory: Memory) -> float:
    """Only what was found by counting is in doubt. A guide's passage has its chance as its confidence."""
    if memory.is_quoted:
        return (memory.confidence - DESCRIPTION) / (RULE - DESCRIPTION)
    is_vouched_for = memory.is_stated or memory.is_marker or memory.cites_examples or memory.kind is Kind.SYNC
    return 1 if is_vouched_for else chance("link", of_link(memory))


def topics_of(text: str) -> set[str]:
    """Which of the demands it makes that most projects have, such as tests or a changelog entry."""
    features = of_text(text)
    return {model for model in _models() if model.startswith("topic") and chance(model, features) >= ON_TOPIC}


def of_text(text: str) -> Features:
    return _bag("word", _stems(text))


def of_passage(text: str, headings: tuple[str, ...], path: str) -> Features:
    parts = text.split("`")
    prose = _stems(" ` ".join(parts[::2]))
    return {
        f"length {len(text).bit_length()}": 1,
        **_bag("word", prose),
        **_bag("pair", map(" ".join, pairwise(["", *prose]))),
        **_bag("code", _stems(" ".join(parts[1::2]))),
        **_bag("heading", _stems(" ".join(headings[-1:]))),
        **_bag("chapter", _stems(" ".join(headings[1:-1]))),
        **_bag("file", _stems(" ".join([*path.split("/")[-2:-1], files.split_name(path)[0]]))),
    }


def of_link(memory: Memory) -> Features:
    """Not its confidence, which says whether one change needs a comment."""
    source, target = memory.citations[0].path, memory.citations[-1].path
    value = (memory.members or (memory,))[0].citations[0].value
    held, broken = max(memory.record.held, 0), max(memory.record.broken, 0)
    features = {
        "any": 1,
        f"from {_role(source)}": 1,
        f"to {_role(target)}": 1,
        f"from {_role(source)} to {_role(target)}": 1,
        "one file": source == target,
        "one format": files.ending_of(source) == files.ending_of(target),
        "one folder": files.folders_of(source)[:1] == files.folders_of(target)[:1],
        "named alike": bool({*_stems(files.split_name(source)[0])} & {*_stems(files.split_name(target)[0])}),
        "version": is_number(value) and "." in value,
        "held": log1p(held) - 2,
        "broken": log1p(broken),
        "share": 4 * ((held + 1) / (held + broken + 2) - 0.8),
    }
    of_its_kind = {f"{memory.kind} {name}": size for name, size in features.items()}
    words = of_text(" ".join(memory.fact.split("`")[::2]))
    return {**features, **of_its_kind, **words, **_bag("source", _stems(source)), **_bag("target", _stems(target))}


def _role(path: str) -> str:
    return "folder" if path.endswith("/") else next((test.__name__ for test in _ROLES if test(path)), "data")


def _stems(text: str) -> list[str]:
    return [word.removesuffix("s")[:_STEM_LENGTH] for word in re.findall(r"[a-z]{2,}|[`?]", text.lower())]


def _bag(part: str, words: Iterable[str]) -> Features:
    """Each word of a long text counts for less."""
    distinct = dict.fromkeys(words)
    return {f"{part} {word}": len(distinct) ** -0.25 for word in distinct}


@cache
def _models() -> dict[str, Features]:
    return json.decode(get_data(__name__, "merit.json") or b"", type=dict[str, Features])
