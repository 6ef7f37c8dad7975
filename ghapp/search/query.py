"""What a change is about, as sets of weighted words."""

from bisect import bisect
from collections import defaultdict
from functools import cached_property
from heapq import nlargest
from itertools import chain
from math import sqrt

from ghapp.review.comparison import Comparison, once_per_review
from ghapp.search.index import Index
from ghapp.search.siblings import Entry, entry_in
from ghapp.text.diff import FileChange
from ghapp.text.files import has_generated_name, is_test, split_name
from ghapp.text.words import Phrase, Wanted, code_of, codes_in, phrases_in, words_of

ASPECTS = (
    "gone",  # removed from a file, which has it nowhere now
    "cut",  # removed from a line, and still elsewhere in the file
    "new",  # added to a file that had it nowhere
    "edited",  # the other words of the edited lines
    "beside",  # in the lines next to an edit, or the names next to a new file
    "around",  # the same, further out
    "path",
    "message",
)
_MAX_FILES = 60
_MAX_LINES = 300  # of one side of a file's change
_MAX_PHRASE_LINES = 2000  # of one side of the whole change
_MAX_LINE_LENGTH = 500
_MAX_WORDS = 300  # of one aspect
_MAX_ENTRIES = 40
_BESIDE, _AROUND = 2, 8  # lines


class Query:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._codes = comparison.vocabularies.codes(comparison.head, undoing=comparison.files)
        self.aspects: dict[str, dict[str, float]] = {aspect: defaultdict(float) for aspect in ASPECTS}
        self.entries: list[Entry] = []
        self.files = sorted(comparison.files, key=lambda file: has_generated_name(file.path))[:_MAX_FILES]
        for file in self.files:
            self._add_path(file)
            if not has_generated_name(file.path):
                self._add_lines(file)
        self.titles = [message.partition("\n")[0][:_MAX_LINE_LENGTH] for message in comparison.messages]
        self._add("message", _words(self.titles))
        for aspect, weights in self.aspects.items():
            self.aspects[aspect] = {
                word: weights[word]
                for word in nlargest(_MAX_WORDS, sorted(weights), key=lambda word: (weights[word], len(word)))
            }
        self.entries = [entry for entry in self.entries if entry.own][:_MAX_ENTRIES]
        self.index = Index(self._codes, set[str]().union(*self.aspects.values(), *chain(*self.entries)))
        worth: defaultdict[str, float] = defaultdict(float)
        for weights in self.aspects.values():
            for word, weight in weights.items():
                worth[word] += weight * self.index.rarity[word] ** 2
        self.worth = dict(sorted(worth.items(), key=lambda item: -item[1]))  # of each word, the highest first
        removed = {*self.aspects["gone"], *self.aspects["cut"]} - {*self.aspects["new"], *self.aspects["edited"]}
        self.removed = [word for word in self.worth if word in removed]

    @cached_property
    def lost_phrases(self) -> set[Phrase]:
        """Those that the change removed, from a line or a path, and wrote nowhere."""
        hunks = [hunk for file in self.files if not has_generated_name(file.path) for hunk in file.hunks[:_MAX_LINES]]
        old = [file.old_path or "" for file in self.files] + [line for hunk in hunks for line in hunk.removed]
        new = [file.new_path or "" for file in self.files] + [line for hunk in hunks for line in hunk.added]
        return _phrases(old) - _phrases(new)

    def _add_path(self, file: FileChange) -> None:
        folder, _, name = file.path.rpartition("/")
        self._add("path", _words([folder.rpartition("/")[2], split_name(name)[0]]))
        old, new = words_of(file.old_path or ""), words_of(file.new_path or "")
        self._add("gone", old - new)
        self._add("new", new - old)
        if not file.old_path:
            names = sorted(self._comparison.base.names_in(folder))
            at = bisect(names, name)
            stems = [split_name(each)[0] for each in names]
            for aspect, reach in (("beside", 1), ("around", _AROUND)):
                self._add(aspect, _words(stems[max(0, at - reach) : at + reach]))
            own, others = _words([split_name(name)[0]]), _words(stems)
            self.entries.append(Entry(own - others, others - own))

    def _add_lines(self, file: FileChange) -> None:
        document = self._comparison.head.document(file.path)
        lines = document.lines if document else []
        removed, added, beside, around = [], [], [], []
        for hunk in file.hunks[:_MAX_LINES]:
            start = hunk.new_start - 1
            end = start + len(hunk.added)
            removed += hunk.removed
            added += hunk.added
            beside += lines[max(0, start - _BESIDE) : start] + lines[end : end + _BESIDE]
            around += [hunk.section, *lines[max(0, start - _AROUND) : start], *lines[end : end + _AROUND]]
        old, new = _words(removed), _words(added)
        had = set(codes_in(self._codes.get(file.path, b"")))
        unknown = {word for word in new - old if code_of(word) not in had}
        kept = set(Wanted(sorted(old - new)[:_MAX_WORDS]).found_in(document.content)) if document and old else set()
        for hunk in file.hunks[:_MAX_ENTRIES] if file.old_path and unknown else ():
            if len(self.entries) < _MAX_ENTRIES and (entry := entry_in(hunk, lines, file.written_lines, unknown)):
                self.entries.append(entry)
        weight = 0.5 if is_test(file.path) else 1
        self._add("gone", old - new - kept, weight)
        self._add("cut", kept, weight)
        self._add("new", unknown, weight)
        self._add("edited", new - unknown, weight)
        self._add("beside", _words(beside), weight)
        self._add("around", _words(around), weight)

    def _add(self, aspect: str, words: set[str], weight: float = 1) -> None:
        """A word counts for more in a small edit, and for more again if several files have it."""
        weights, each = self.aspects[aspect], weight / sqrt(len(words) + 4)
        for word in words:
            weights[word] += each


def _words(lines: list[str]) -> set[str]:
    return words_of("\n".join(line[:_MAX_LINE_LENGTH] for line in lines[:_MAX_LINES]))


def _phrases(lines: list[str]) -> set[Phrase]:
    return {phrase for line in lines[:_MAX_PHRASE_LINES] for phrase in phrases_in(line[:_MAX_LINE_LENGTH])}


@once_per_review
def query_of(comparison: Comparison) -> Query:
    return Query(comparison)
