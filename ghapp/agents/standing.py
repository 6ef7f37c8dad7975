"""Lists the memories that the code at hand bears out. Unlike recall, that does not count as using them."""

from collections.abc import Iterable
from itertools import islice

from ghapp.engine.recall import problem_with
from ghapp.memory.model import Memory
from ghapp.memory.verification import Verified, verify
from ghapp.text.document import Tree


def first_that_verify(memories: Iterable[Memory], tree: Tree, limit: int) -> list[Verified]:
    checked = (verify(memory, tree) for memory in memories)
    return list(islice((verified for verified in checked if not problem_with(verified, tree)), limit))
