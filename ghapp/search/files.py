"""Ranks files without reading them: by their words, their history, the memories that cite them, and their role."""

from collections.abc import Sequence
from math import log1p, sqrt

from ghapp.memory.model import Memory
from ghapp.review.comparison import Comparison, once_per_review
from ghapp.search.habits import habits
from ghapp.search.odds import WEIGHTS, Features, put_forward, ranked
from ghapp.search.query import Query, query_of
from ghapp.text import files as roles
from ghapp.text.diff import FileChange
from ghapp.text.words import Wanted, words_of

# What a memory adds to a file that it links with a changed one. These are set by hand, as the fit has no memories.
_LINK_WEIGHTS = {"learned_link": 0.7, "stated_link": 3.0}
_MAX_LINKED = 10  # places; a memory with more says little of each
_REMOVED_WORDS = 40


def ranked_files(comparison: Comparison, memories: Sequence[Memory]) -> dict[str, float]:
    """If the change missed a file, the logarithm of the chance that it is this one. The likeliest come first."""
    features = dict(file_features(comparison))
    unchanged = set(comparison.head.paths()) - comparison.by_new_path.keys()
    for memory in memories:
        paths = {citation.path for citation in memory.citations}
        if len(paths) <= _MAX_LINKED and not paths.isdisjoint(comparison.by_new_path):
            for path in sorted(paths & unchanged):
                known = features.get(path) or query_of(comparison).index.role_of(path)
                features[path] = known | {"stated_link" if memory.is_stated else "learned_link": 1}
    return ranked(features, WEIGHTS["files"] | _LINK_WEIGHTS)


@once_per_review
def file_features(comparison: Comparison) -> dict[str, Features]:
    """Of each file that anything speaks for."""
    query = query_of(comparison)
    signs = habits(comparison.past(), query.files)
    for aspect, weights in query.aspects.items():
        signs[f"{aspect}_share"], signs[f"{aspect}_rare"] = query.index.matches(weights, comparison.by_new_path)
    found = put_forward(signs, set(comparison.head.paths()) - comparison.by_new_path.keys())
    changed = [file.path for file in query.files]
    folders = {folder for path in changed for folder in roles.folders_of(path)}
    endings = set(map(roles.ending_of, changed))
    for path, features in found.items():
        around = roles.folders_of(path)
        features |= query.index.role_of(path) | _named(path, query)
        features |= {
            "near": len(folders.intersection(around)) / (len(around) + 1),
            "far": log1p(len(set(around) - folders)),
            "same_ending": roles.ending_of(path) in endings,
            "lock_of": roles.is_lock(path) and any(roles.is_lock_of(path, other) for other in changed),
        }
    edited = (file for file in query.files if file.old_path and file.new_path)
    return found | {file.path: _of_changed(file, query, comparison) for file in edited}


def _named(path: str, query: Query) -> Features:
    own = words_of(roles.split_name(path)[0])
    return {
        f"named_{aspect}": sum(query.index.rarity[word] for word in own & weights.keys()) / sqrt(len(own) + 1)
        for aspect, weights in query.aspects.items()
    }


def _of_changed(file: FileChange, query: Query, comparison: Comparison) -> Features:
    """That it shares words and history with the change says nothing. That it still has removed words does."""
    document = comparison.head.document(file.path)
    left = Wanted(query.removed[:_REMOVED_WORDS]).found_in(document.content if document else "")
    features = query.index.role_of(file.path) | {
        "file": 1,
        "hunks": log1p(len(file.hunks)),
        "alone": 1 / len(query.files),
        "left": log1p(5 * sum(query.worth[word] for word in left)),
    }
    return {f"changed_{name}": value for name, value in features.items()}
