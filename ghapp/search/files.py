"""Ranks files by their words, their history, the memories that cite them and their role, and then reads the best."""

from collections.abc import Sequence
from itertools import islice
from math import log1p, sqrt

from ghapp.config.model import Config
from ghapp.memory.model import Memory
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.search.habits import habits
from ghapp.search.odds import WEIGHTS, Features, Scores, put_forward, ranked
from ghapp.search.query import ASPECTS, Query, query_of
from ghapp.search.siblings import listers
from ghapp.search.spots import best_phrases, blocks_in
from ghapp.text import files as roles
from ghapp.text.diff import FileChange
from ghapp.text.words import Wanted, words_of

# What a memory adds to a file that it links with a changed one. These are set by hand, as the fit has no memories.
_LINK_WEIGHTS = {"learned_link": 0.7, "stated_link": 3.0}
_MAX_LINKED = 10  # places; a memory with more says little of each
_REMOVED_WORDS = 40
_FILES_READ = 24


def ranked_files(comparison: Comparison, memories: Sequence[Memory]) -> dict[str, float]:
    """If the change missed a file, the logarithm of the chance that it is this one. The likeliest come first."""
    return ranked(_with_links(comparison, memories), WEIGHTS["files"] | _LINK_WEIGHTS)


def ranked_once_read(comparison: Comparison, memories: Sequence[Memory], config: Config) -> dict[str, float]:
    """The same for the likeliest few alone. It is slower and surer."""
    return ranked(read_features(comparison, memories, config), WEIGHTS["read"] | _LINK_WEIGHTS)


def read_features(comparison: Comparison, memories: Sequence[Memory], config: Config) -> dict[str, Features]:
    """Words that stand together in one block say more of a file than the same words far apart."""
    known = _with_links(comparison, memories)
    files = ranked(known, WEIGHTS["files"] | _LINK_WEIGHTS)
    allowed = (path for path in files if not all(config.ignores(file.path, path) for file in comparison.files))
    blocks = {path: blocks_in(comparison, path) for path in islice(allowed, _FILES_READ)}
    phrases = best_phrases([{phrase for block in each for phrase in block.phrases} for each in blocks.values()])
    found = {}
    for path, phrase in zip(blocks, phrases, strict=True):
        if path in comparison.by_new_path:
            found[path] = known[path] | {"changed_phrase": phrase}
        else:
            found[path] = known[path] | {"phrase": phrase}
            for name in (f"{aspect}_mass" for aspect in ASPECTS):
                found[path][name] = max((block.features.get(name, 0) for block in blocks[path]), default=0)
    return found


def _with_links(comparison: Comparison, memories: Sequence[Memory]) -> dict[str, Features]:
    features = dict(file_features(comparison))
    unchanged = set(comparison.head.paths()) - comparison.by_new_path.keys()
    for memory in memories:
        paths = {citation.path for citation in memory.citations}
        if len(paths) <= _MAX_LINKED and not paths.isdisjoint(comparison.by_new_path):
            for path in sorted(paths & unchanged):
                known = features.get(path) or query_of(comparison).index.role_of(path)
                features[path] = known | {"stated_link" if memory.is_stated else "learned_link": 1}
    return features


@once_per_review
def file_features(comparison: Comparison) -> dict[str, Features]:
    """Of each file that anything speaks for."""
    query = query_of(comparison)
    signs = habits(comparison.past(), query.files, query.titles)
    signs["siblings"] = listers(query.entries, query.index, comparison.by_new_path)
    for aspect, weights in query.aspects.items():
        signs[f"{aspect}_share"], signs[f"{aspect}_rare"] = query.index.matches(weights, comparison.by_new_path)
    found = put_forward(signs, set(comparison.head.paths()) - comparison.by_new_path.keys())
    changed = [file.path for file in query.files]
    folders = {folder for path in changed for folder in roles.folders_of(path)}
    endings = set(map(roles.ending_of, changed))
    for path, features in found.items():
        around = roles.folders_of(path)
        features |= query.index.role_of(path) | {
            "named_message": _named(path, query, "message"),
            "named_path": _named(path, query, "path"),
            "near": len(folders.intersection(around)) / (len(around) + 1),
            "far": log1p(len(set(around) - folders)),
            "same_ending": roles.ending_of(path) in endings,
            "lock_of": roles.is_lock(path) and any(roles.is_lock_of(path, other) for other in changed),
        }
    edited = (file for file in query.files if file.old_path and file.new_path)
    return found | {file.path: _of_changed(file, signs["follows"], comparison) for file in edited}


def _named(path: str, query: Query, aspect: str) -> float:
    own = words_of(roles.split_name(path)[0])
    return sum(query.index.rarity[word] for word in own & query.aspects[aspect].keys()) / sqrt(len(own) + 1)


def _of_changed(file: FileChange, follows: Scores, comparison: Comparison) -> Features:
    """That it shares words with the change says nothing. That it still has removed words does."""
    document, query = comparison.head.document(file.path), query_of(comparison)
    left = Wanted(query.removed[:_REMOVED_WORDS]).found_in(document.content if document else "")
    features = query.index.role_of(file.path) | {
        "file": 1,
        "follows": follows.get(file.old_path or "", 0),
        "hunks": log1p(len(file.hunks)),
        "alone": 1 / len(query.files),
        "left": log1p(5 * sum(query.worth[word] for word in left)),
    }
    return {f"changed_{name}": value for name, value in features.items()}
