"""Which files hold each of some words."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from math import log, log1p

from ghapp.search.odds import Features, Scores
from ghapp.text import files as roles
from ghapp.text.words import code_of, codes_in

_COMMON = 300  # files; a word of more tells too little to pay for
_ROLES: dict[str, Callable[[str], bool]] = {
    "code": roles.is_code,
    "test": roles.is_test,
    "manual": roles.is_manual,
    "changelog": roles.is_changelog,
    "generated": roles.has_generated_name,
    "manifest": roles.is_manifest,
    "translation": roles.is_translation,
    "historical": roles.is_historical,
    "sample": roles.is_sample,
    "declaration": roles.is_declaration,
}


class Index:
    def __init__(self, files: Mapping[str, bytes], words: Iterable[str]) -> None:
        """`files` has the word codes of each."""
        self.files = files
        self.holders: dict[str, list[str]] = {word: [] for word in words}
        by_code = {code_of(word): holders for word, holders in self.holders.items()}
        wanted = set(by_code)
        for path, packed in files.items():
            for code in wanted.intersection(codes_in(packed)):
                by_code[code].append(path)
        # From 0 for a word of every file to 1 for a word of one.
        self.rarity = {word: 1 - log(len(paths) or 1, len(files) + 2) for word, paths in self.holders.items()}

    def matches(self, weights: Mapping[str, float], left_out: Container[str] = ()) -> tuple[Scores, Scores]:
        """How densely each file has the weighted words, as a share of the best; and how much it alone has them."""
        dense: Scores = defaultdict(float)
        alone: Scores = defaultdict(float)
        for word, weight in weights.items():
            if len(self.holders[word]) <= _COMMON:
                paths = [path for path in self.holders[word] if path not in left_out]
                worth = weight * self.rarity[word] ** 2
                for path in paths:
                    dense[path] += worth
                    alone[path] += weight / len(paths)
        dense = {path: score / (len(self.files[path]) + 400) ** 0.4 for path, score in dense.items()}
        best = max(dense.values(), default=0)
        return {path: dense[path] / best for path in dense}, {path: log1p(10 * alone[path]) for path in alone}

    def role_of(self, path: str) -> Features:
        return {role: 1.0 for role, has in _ROLES.items() if has(path)} | {
            "size": log(len(codes_in(self.files.get(path, b""))) + 20) / 5,
            "unsearched": path not in self.files,
            "at_root": "/" not in path,
            "depth": path.count("/") / 3,
        }
