"""Orders memories by how much they matter to the work at hand."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ghapp.memory.model import Feedback, Memory, Origin

_WORD = re.compile(r"\d+(?:\.\d+)*|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_FILLERS = frozenset(
    {"a", "an", "and", "are", "do", "for", "how", "i", "in", "is", "it", "of", "on", "or", "the", "to", "we", "what"}
)
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|s)$")
_HALF_LIFE_SECONDS = 90 * 24 * 60 * 60
_VOUCHED = {Origin.PERSON: 0.95, Origin.AGENT: 0.7}


def rank(
    memories: Sequence[Memory], query: str, paths: Collection[str], feedback: Mapping[str, Feedback], now: int
) -> list[Memory]:
    """The most relevant first. Given a query or paths, memories that fit neither are left out."""
    wanted = _terms(query)
    matched = {memory.id: wanted & _terms(_searchable(memory)) if wanted else set() for memory in memories}
    counts = Counter(term for terms in matched.values() for term in terms)
    weights = {term: math.log(1 + len(memories) / count) for term, count in counts.items()}
    scored = []
    for memory in memories:
        by_words = sum(weights[term] for term in matched[memory.id]) / (sum(weights.values()) or 1)
        relevance = 4 * _closeness(memory, paths) + 3 * by_words
        if relevance or not (wanted or paths):
            recency = 0.5 ** (max(0, now - memory.updated) / _HALF_LIFE_SECONDS)
            scored.append((relevance + _standing(memory, feedback.get(memory.id, Feedback())) + recency / 2, memory))
    return [memory for _, memory in sorted(scored, key=lambda pair: (-pair[0], pair[1].id))]


def _terms(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in map(str.lower, _WORD.findall(text)) if word not in _FILLERS}


def _searchable(memory: Memory) -> str:
    cited = (f"{citation.path} {citation.text}" for citation in memory.citations[:20])
    return " ".join((memory.subject, memory.fact, memory.reason, memory.category, *cited))


def _closeness(memory: Memory, paths: Collection[str]) -> float:
    """1 for a cited file; less for a folder that holds one, and for a file in a cited folder."""
    best = 0.0
    for citation in memory.citations:
        for path in paths:
            if path == citation.path or path in citation.former_paths:
                return 1.0
            inside = citation.path.endswith("/") and path.startswith(citation.path)
            if inside or citation.path.startswith(f"{path}/"):
                best = 0.7
    return best


def _standing(memory: Memory, feedback: Feedback) -> float:
    prior = _VOUCHED.get(memory.source.origin, memory.confidence)
    agreed = memory.record.held / 4 + feedback.acted_on + feedback.thumbs_up
    disagreed = memory.record.broken / 4 + feedback.dismissed + feedback.thumbs_down
    return (2 * prior + agreed) / (2 + agreed + disagreed)
