"""Reads one file, and weighs each block of it against the change."""

from collections import Counter, defaultdict
from math import log, log1p
from typing import NamedTuple

from ghapp.review.comparison import Comparison, once_per_review
from ghapp.search.blocks import blocks_of, size_of
from ghapp.search.odds import Features
from ghapp.search.query import Query, query_of
from ghapp.text.files import is_changelog, is_manual
from ghapp.text.words import Phrase, Wanted, code_of, codes_in, phrases_in

_WORDS_SOUGHT = 40  # in one file
_LONG_PHRASE = 16  # letters
_OF_CONTEXT = ("beside", "around")  # the block of an edit has these words as a matter of course


class Block(NamedTuple):
    lines: range  # indexes
    size: int
    words: list[str]  # those that it shares with the change
    phrases: set[Phrase]  # those that it has and the change lost
    features: Features


@once_per_review
def blocks_in(comparison: Comparison, path: str) -> list[Block]:
    """The lines that the change wrote count for nothing."""
    document, query = comparison.head.document(path), query_of(comparison)
    if not document:
        return []
    lines, written = list(document.lines), set()
    for hunk in file.hunks if (file := comparison.by_new_path.get(path)) else ():
        lines[hunk.new_start - 1 : hunk.new_start - 1 + len(hunk.added)] = [""] * len(hunk.added)
        written.add(hunk.new_start - 1)
    wanted = Wanted(_words_to_seek(query, path))
    early = "early_in_changelog" if is_changelog(path) else "early_in_manual" if is_manual(path) else "early"
    blocks = []
    for number, span in enumerate(blocks_of(document.lines), 1):
        size = size_of(document.lines[span.start : span.stop])
        features = {"length": log(size / 500), "last": span.stop == len(lines), early: 1 / number}
        features["written"] = not written.isdisjoint(span)
        text = "\n".join(lines[span.start : span.stop])
        phrases = query.lost_phrases.intersection(phrases_in(text) if query.lost_phrases else ())
        blocks.append(Block(span, size, wanted.found_in(text), phrases, features))
    _add_word_features(query, blocks)
    for block, worth in zip(blocks, best_phrases([block.phrases for block in blocks]), strict=True):
        block.features["phrase"] = worth
    return blocks


def best_phrases(places: list[set[Phrase]]) -> list[float]:
    """What the best phrase of each place is worth: more the longer it is, and the fewer of the places have it."""
    uses = Counter(phrase for phrases in places for phrase in phrases)
    worths = {phrase: min(1, sum(map(len, phrase)) / _LONG_PHRASE) / count for phrase, count in uses.items()}
    return [max((worths[phrase] for phrase in phrases), default=0) for phrases in places]


def _words_to_seek(query: Query, path: str) -> list[str]:
    if path not in query.index.files:
        return list(query.worth)[:_WORDS_SOUGHT]
    held = set(codes_in(query.index.files[path]))
    return [word for word in query.worth if code_of(word) in held][:_WORDS_SOUGHT]


def _add_word_features(query: Query, blocks: list[Block]) -> None:
    """A word tells more the fewer files have it, and the fewer blocks of this file."""
    places = defaultdict(list)
    for at, block in enumerate(blocks):
        for word in block.words:
            places[word].append(at)
    for aspect, weights in query.aspects.items():
        mass: defaultdict[int, float] = defaultdict(float)
        for word, found in places.items():
            if word in weights:
                telling = query.index.rarity[word] ** 2 * log((len(blocks) + 1) / len(found), len(blocks) + 1)
                for at in found:
                    if not (aspect in _OF_CONTEXT and blocks[at].features["written"]):
                        mass[at] += weights[word] * telling
        best = max(mass.values(), default=0) or 1
        as_mass, as_share, as_below, as_above = (f"{aspect}_{how}" for how in ("mass", "share", "below", "above"))
        for at, value in mass.items():
            features = blocks[at].features
            features[as_mass], features[as_share] = log1p(10 * value), value / best
            if at > 0:
                blocks[at - 1].features[as_below] = value / best
            if at + 1 < len(blocks):
                blocks[at + 1].features[as_above] = value / best
