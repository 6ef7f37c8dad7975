"""Names, and the ways in which formats spell them."""

import re
from functools import lru_cache

from ghapp.masking import shape
from ghapp.text.document import Document

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_GENERIC = frozenset(
    """
    version versions ver tag rev ref release releases current latest value default string str int number num const
    let var val static final public private export define pub readonly self this the and for with from use uses using
    is are of to in on or at as by it be we you https http www com org io github name true false null none new return
    src lib main docs doc index init readme md txt yml yaml json toml xml js ts py rb rs package packages project
    indirect mod frozen optional artifact id group repo repository image module arg env
    """.split()  # noqa: SIM905
)


def folded(text: str) -> str:
    """`--dry-run`, `dry_run`, `DRY_RUN` and `dryRun` all become one spelling."""
    return text.lower().replace("-", "").replace("_", "")


@lru_cache(maxsize=32)
def folded_content(document: Document) -> str:
    return folded(document.content)


def whole_word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?<!\w-){re.escape(name)}(?!-?\w)")


def is_plain(name: str) -> bool:
    return name.isalpha() and name.islower()


@lru_cache(maxsize=8192)
def words_in(text: str) -> frozenset[str]:
    words = (word.lower() for word in _WORD.findall(shape(text)))
    return frozenset(word for word in words if len(word) > 1 and word not in _GENERIC)
