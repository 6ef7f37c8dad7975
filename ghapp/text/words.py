"""The words by which the search compares texts, in any language and any spelling of a name."""

import re
from array import array
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

Phrase = tuple[bytes, bytes, bytes]
WORDS_VERSION = 2  # raise it when the words of a text change, since their codes are cached
_RUN = re.compile(r"\w[\w./-]{0,119}")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*|[^\W\d_]+")
_NAME = re.compile(r"\w{6,}")
_SIGNS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_SIGNS_TO_SPACES = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
_SHORT_RUN = 24  # characters; only such runs are cached, which bounds the cache's bytes
_SHORT = 5  # letters; a shorter word is inside too many others
_FILLERS = frozenset(
    {"a", "an", "and", "are", "do", "for", "how", "i", "in", "is", "it", "of", "on", "or", "the", "to", "we", "what"}
)
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|s)$")
_SYNONYMS = dict.fromkeys(("new", "gain", "every"), "add")  # how facts word a rule about new entries
_MAX_TERM_LENGTH = 40
_STEM_LENGTH = 6
_ROFF_ESCAPE = re.compile(r"\\f[BIRP]|\\(?=-)")


def words_of(text: str) -> set[str]:
    """`APP_DRY_RUN` has the words app, dry and run, the pairs appdry and dryrun, and the whole appdryrun."""
    runs = set(_RUN.findall(_ROFF_ESCAPE.sub("", text) if "\\" in text else text))
    return {word for run in runs for word in (_of_short_run(run) if len(run) <= _SHORT_RUN else _words_of_run(run))}


def spellings_in(text: str) -> dict[str, str]:
    """Each word, with the shortest run of the text that has it."""
    runs = sorted({run.rstrip("./-") for run in _RUN.findall(text)}, key=lambda run: (len(run), run), reverse=True)
    return {word: run for run in runs for word in _words_of_run(run)}


def _words_of_run(run: str) -> tuple[str, ...]:
    parts = [part.lower() for part in _PART.findall(run)]
    words = [part for part in parts if len(part) > 1]
    if len(parts) > 1:
        words += [first + second for first, second in pairwise(parts)]
        words += _NAME.findall(run.lower().replace("-", "").replace("_", ""))
    words += [part.rpartition(".")[0] for part in parts if part.count(".") > 1]  # 1.34 is said for 1.34.0
    return tuple(map(_singular, words))


_of_short_run = lru_cache(1 << 15)(_words_of_run)


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


def phrases_in(text: str) -> Iterator[Phrase]:
    """Each three words in a row, whatever their case and the signs between them."""
    words = text.lower().encode().translate(_SIGNS_TO_SPACES).split()
    return zip(words, words[1:], words[2:], strict=False)


def terms_in(text: str) -> set[str]:
    """Its words, without their endings. `maxRetries` and `MAX_RETRIES` each hold two. Stores keep these."""
    return {_term(part.lower()[:_MAX_TERM_LENGTH]) for part in _PART.findall(text)} - {""}


@lru_cache(8192)
def _term(word: str) -> str:
    stem = "" if word in _FILLERS else _ENDING.sub("", word)
    return _SYNONYMS.get(stem, stem)


def stems_in(text: str) -> set[str]:
    return stems_of(terms_in(text))


def stems_of(terms: Iterable[str]) -> set[str]:
    """Their starts, so that `config` and `configuration` are one."""
    return {term[:_STEM_LENGTH] for term in terms}


class Wanted:
    """Looks for a few words in much text, faster than `words_of` and a little less exactly."""

    def __init__(self, words: Iterable[str]) -> None:
        self._starts: dict[bytes, str] = {}
        self._insides: dict[bytes, str] = {}
        for word in words:
            if len(word) < _SHORT or word[0].isdigit():
                self._starts[b" " + word.encode().translate(_SIGNS_TO_SPACES)] = word
            else:
                self._insides[word.encode().translate(None, _SIGNS)] = word

    def found_in(self, text: str) -> list[str]:
        """A pair is found across spaces too."""
        raw = text.lower().encode()
        spaced, tight = b" " + raw.translate(_SIGNS_TO_SPACES), raw.translate(None, _SIGNS)
        found = [word for needle, word in self._starts.items() if spaced.find(needle) >= 0]
        return found + [word for needle, word in self._insides.items() if tight.find(needle) >= 0]


def code_of(word: str) -> int:
    """Caches hold this in place of the word, which may be a credential."""
    return crc32(word.encode())


def word_codes(text: str) -> bytes:
    return array("I", map(code_of, words_of(text))).tobytes()


def codes_in(packed: bytes) -> memoryview:
    return memoryview(packed).cast("I")
