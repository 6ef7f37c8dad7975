"""One rule is one memory. Where history teaches it link by link, the links are the members of a family.

A family is what people list, discuss and forget. Its members are what a review checks, and each keeps its own id.
"""

from collections.abc import Collection, Iterable

from ghapp.memory.model import Memory


def unfolded(memories: Iterable[Memory]) -> list[Memory]:
    """Each family replaced by its members."""
    return [member for memory in memories for member in memory.members or (memory,)]


def citing(memories: Iterable[Memory], paths: Collection[str]) -> list[Memory]:
    """Those that cite any of the paths, now or under an earlier name."""
    wanted = set(paths)
    return [
        memory
        for memory in memories
        if any(cited.path in wanted or not wanted.isdisjoint(cited.former_paths) for cited in memory.citations)
    ]
