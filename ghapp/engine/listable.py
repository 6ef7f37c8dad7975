"""Whether a memory can be told to people as a rule that holds today.

A review asks less, because it also has the change before it: a link that holds by chance rarely fits one.
"""

from ghapp.memory.families import unfolded
from ghapp.memory.model import Kind, Memory
from ghapp.memory.redaction import is_unworded
from ghapp.memory.search import is_stated
from ghapp.review.merit import POSSIBLE, merit_of
from ghapp.review.strength import is_borne_out
from ghapp.text.document import Tree
from ghapp.text.files import is_code, is_historical, is_prose, is_sample, is_translation, is_vendored
from ghapp.text.names import NAME, folded, folded_content, is_compound

_OUT_OF_USE_SECONDS = 3 * 365 * 24 * 60 * 60
_READ_FILES = 20


def has_support(memory: Memory, newest_change: int) -> bool:
    if memory.is_quoted or is_stated(memory) or memory.is_marker or memory.cites_examples:
        return merit_of(memory) >= POSSIBLE
    if any(len({cited.value for cited in each.citations if cited.value}) > 1 for each in unfolded([memory])):
        return False  # it is shown as out of step, or not at all
    paths = [cited.path for at, cited in enumerate(memory.citations) if _counts(cited.path, memory.kind, at > 0)]
    is_out_of_use = memory.evidence and newest_change - memory.updated > _OUT_OF_USE_SECONDS
    is_linked = len(paths) >= min(2, len(memory.citations))
    return is_linked and not (is_out_of_use or is_unworded(memory)) and is_borne_out(memory)


def _counts(path: str, kind: Kind, follows: bool) -> bool:
    """Recorded output follows the code, and so does a changelog. That code has a test goes without saying."""
    is_output = follows and kind in (Kind.LIST, Kind.COMPANION) and not is_code(path)
    is_copy = is_vendored(path) or (is_prose(path) and is_translation(path))
    return not (is_copy or (is_sample(path) and not is_output) or (is_historical(path) and kind is not Kind.COMPANION))


def has_lost_its_example(memory: Memory, tree: Tree) -> bool:
    """Whether a learned sentence quotes a name that none of its files has any longer."""
    paths = {cited.path for cited in memory.citations}
    if is_stated(memory) or memory.is_quoted or len(paths) > _READ_FILES or any(path[-1:] == "/" for path in paths):
        return False
    quotes = (quote for quote in memory.fact.split("`")[1::2] if "/" not in quote and not tree.exists(quote))
    names = {folded(name) for quote in quotes for name in NAME.findall(quote) if is_compound(name)}
    names = {name for name in names if not any(name in folded(path) for path in paths)}
    documents = [tree.document(path) for path in paths] if names else []
    texts = [folded_content(document) for document in documents if document]
    return len(texts) == len(documents) and any(all(name not in text for text in texts) for name in names)
