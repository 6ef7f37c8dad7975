"""Regular expressions that users write. RE2 runs them, in time that is linear in the text."""

from functools import lru_cache

from ghapp.errors import LockstepError

MAX_PATTERN_LENGTH = 500
MAX_STEPS = 1000  # of the compiled program, which bounds the work for each character


class Pattern:
    """`^` and `$` match at every line."""

    def __init__(self, written: str) -> None:
        import re2  # most reviews use no pattern

        options = re2.Options()
        options.log_errors = False
        options.never_capture = True
        try:
            self._compiled = re2.compile(b"(?m)" + _encoded(written), options)
        except re2.error as error:
            cause = error.args[0].decode(errors="replace").replace("(?m)", "", 1)[:100]
            raise LockstepError(f"is not valid ({cause}). RE2 has no lookarounds or backreferences.") from None
        self.steps: int = self._compiled.programsize

    def is_in(self, text: str) -> bool:
        return self._compiled.search(_encoded(text)) is not None


pattern = lru_cache(256)(Pattern)


def pattern_mistake(written: str) -> str:
    """The rest of a sentence about what is wrong with a pattern, if anything is."""
    if len(written) > MAX_PATTERN_LENGTH:
        return f"is longer than {MAX_PATTERN_LENGTH} characters. Shorten it."
    try:
        compiled = pattern(written)
    except LockstepError as error:
        return str(error)
    if compiled.steps > MAX_STEPS:
        return f"takes more than {MAX_STEPS} steps for a character. Use smaller counts in {{}}, and no \\p classes."
    if compiled.is_in("") and compiled.is_in("\1"):
        return "matches any text. Write what must, or must not, be there."
    return ""


def literal(text: str) -> str:
    """A pattern for just this text, with no more backslashes than it needs."""
    return "".join(f"\\{letter}" if letter in r"\.+*?()|[]{}^$" else letter for letter in text)


def groups_in(written: str, text: str) -> tuple[str, ...]:
    """What each group matched, if the pattern matches the whole text."""
    import re2

    found = re2.fullmatch(b"(?s)" + _encoded(written), _encoded(text))
    return tuple((group or b"").decode("utf-8", "surrogatepass") for group in found.groups()) if found else ()


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
