"""The one definition of a credential. Its text is never stored, shown or logged."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

WITHHELD = "[withheld]"

_FORMATS = {
    "a private key": r"(?s:-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]*-----|\Z))",
    "a GitHub token": r"\b(?:gh[pousr]_|github_pat_)(?=[\w.-]{20}|[\w.-]{0,19}[A-Z0-9])[\w.-]{8,}",
    "an AWS access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16,}\b",
    "a Slack token": r"\bxox[abeprs]-[0-9A-Za-z-]{10,}|hooks\.slack\.com/services/T\w{1,20}/B\w{1,20}/\w{10,}",
    "an API key": (
        r"\b(?:[sr]k_(?:live|test)_|whsec_|glpat-|pypi-AgE|AIza|shp(?:at|ss)_|dop_v\d_|SG\.(?=[\w-]{20,30}\.)"
        r"|(?:npm|hf)_(?=[A-Za-z0-9]{30})|sk-(?=[\w-]{0,60}[A-Z]))[\w-]{16}[\w.+/=-]*"
    ),
    "a signed token": r"(?<![\w-])eyJ[\w-]{4,}+\.eyJ[\w-]{4,}+\.[\w-]{4,}",
}
# An edit inside a PEM key does not include the line that names it.
_KEY_BODY = r"(?m)^[ \t]*+(?=.{0,76}[a-z])(?=.{0,76}[A-Z])([A-Za-z0-9+/]{64,76})\r?$"
_URL_PASSWORD = r"://[^\s/:@]{0,100}:([^\s/]{3,200})@"
_ASSIGNED = r"""(?ix)
    (?: (?P<name>
          (?P<password> passw(?:or)?d | passphrase | (?-i: (?<![A-Za-z])(?:pass|PASS|pwd|PWD) | Pass | Pwd ) )
          | secret | token | credentials?
          | (?:api|access|secret|private|account|auth|signing|encryption|master|license|app|client)[_ .-]?key
        ) (?:[_-]?(?:base|value))? (?P<closed>["'`]?) \]?
        (?: [ \t]{0,8} : [ \t]{0,8} &?(?:'static[ ])?[\w.]{1,30} (?:\[[\w, ]{1,30}\] | \? | [ ]\|[ ]None)? [ \t]{1,8} =
          | [ \t]{1,8} string [ \t]{1,8} =            # the two above give a type
          | [ \t]{0,40} (?: := | => | :- | \?= | ={1,3} | : | \bis\b )
          | \s{1,40} value [:=] | >                   # XML, and YAML's name and value
          | (?: (?<=["']), | \)?[ ]?(?:\bor\b|\|\||\?\?) | [( ] ) (?=[ ]?["'])   # an argument, or a default
        )
      | \bbearer
    ) [ \t]{0,40} (?:[bru@](?=["']))?
    (?: (?P<quote>["'`]) (?P<quoted>(?:(?!(?P=quote))\S){6,1000}) (?P=quote)
      | ["'`]? (?P<bare>[^\s"'`;,(){}\[\]<>\\]{8,1000}+) (?![(\[{]) )
"""
_PLACEHOLDER = r"""(?ix)
    \$[{(] | \{\{ | \#\{ | \{\w*\} | ^<.*>$ | %\(\w+\) | ^%\w+%$ | ^(?:\W*%[sdv])+\W*$ | ^\$(?:env:)?[a-z_]+\d{0,2}$
    | (?-i: ^\$[A-Z_][A-Z0-9_]*$ ) | \*\*\* | xxx | \.\.\. | example | change-?me | your | dummy | redacted | withheld
    | placeholder | ^pass(?:word)?$ | ^secret$
"""
_NAME_OF_ONE = (
    r"_*(?:[A-Z0-9]++(_[A-Z0-9]++)+|[a-z]++\d{0,3}([_-][a-z]++\d{0,3})+"
    r"|[A-Z]?[a-z]++\d{0,3}([A-Z][a-z]++\d{0,3})*[A-Z][a-z]++|[A-Z][a-z]++\d+([A-Z][a-z]{2,}+){2,})"
)
_PLACE_OR_VERSION = r"(?:\w+://|[.~]{0,2}/[a-z.]+[/.]|@[a-z-]+/|arn:).*|[\^~<>=v]*\d+(?:\.[\dx*]+)+\S*"
_EXPRESSION = (
    r"[$&*!@:]*[A-Za-z_]+\d{0,3}[A-Za-z_]*(?:(?:[?!&]?\.|::|->)[A-Za-z_]+\d{0,3}[A-Za-z_]*)+[!?:]?|[$&*]+[a-z_]+"
)
# Nearly all text has none of these, and is spared the patterns. Compiling those would slow every start.
_SIGNS = (
    *("pass", "pwd", "secret", "token", "credential", "key", "bearer", "://", "akia", "asia", "aiza", "eyj", "xox"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "slack.", "k_live_", "k_test_", "whsec_", "glpat-", "pypi-"),
    *("shpat_", "shpss_", "dop_v", "sg.", "npm_", "hf_", "sk-"),
)
_MAX_NESTING_LENGTH = 200
_pattern = cache(re.compile)


class Credential(NamedTuple):
    start: int
    end: int
    kind: str


@lru_cache(maxsize=1 << 14)  # the same neighbouring lines are cleaned at every publication
def credential_in(text: str) -> str | None:
    """What kind of credential the text seems to hold. Never the credential itself."""
    return next((found.kind for found in credentials_in(text)), None)


def without_credentials(text: str, stand_in: str = WITHHELD) -> str:
    parts, done = [], 0
    for start, end, _ in sorted(credentials_in(text)):
        if start >= done:
            parts += [text[done:start], stand_in]
        done = max(done, end)
    return "".join(parts) + text[done:]


def lines_without_credentials(lines: list[str]) -> list[str]:
    """As many lines as before, although a credential may span several."""
    text, parts, done = "\n".join(lines), [], 0
    for start, end, _ in sorted(credentials_in(text)):
        if end > done:
            parts += [text[done:start], WITHHELD, "\n" * text.count("\n", max(start, done), end)]
            done = end
    return ("".join(parts) + text[done:]).split("\n")[: len(lines)]


def may_hold_credential(text: str) -> bool:
    """A quick test that is never wrong when it says no."""
    return _has_a_sign(text) or _pattern(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{64}").search(text) is not None


def credentials_in(text: str) -> Iterator[Credential]:
    """Where each one stands. They may overlap."""
    if _has_a_sign(text):
        for kind, pattern in _FORMATS.items():
            yield from (Credential(*match.span(), kind) for match in _pattern(pattern).finditer(text))
        for match in _pattern(_URL_PASSWORD).finditer(text):
            if not _pattern(_PLACEHOLDER).search(match[1]):
                yield Credential(*match.span(1), "a password in a URL")
        at = 0
        while assigned := _pattern(_ASSIGNED).search(text, at):
            if span := _secret_in(assigned):
                yield Credential(*span, "a password or token")
            # A value may hold the next name. Looking into long ones would take quadratic time.
            at = assigned.end() if span or len(assigned[0]) > _MAX_NESTING_LENGTH else assigned.start() + 1
    if len(text) >= 64:
        yield from (Credential(*match.span(1), "a private key") for match in _pattern(_KEY_BODY).finditer(text))


def _has_a_sign(text: str) -> bool:
    return any(map(text.lower().__contains__, _SIGNS))


def _secret_in(match: re.Match[str]) -> tuple[int, int] | None:
    """The value that is given to a credential's name, unless it only says where to find the real one."""
    group = "quoted" if match["quoted"] else "bare"
    value, name = match[group] if match["quoted"] else match[group].rstrip(".:?"), match["name"] or ""
    if _pattern(_PLACEHOLDER).search(value) or _pattern(_PLACE_OR_VERSION).fullmatch(value):
        return None
    start, end = match.span(group)
    if (
        group == "bare"
        and not match["password"]
        and match.string[start - 1] + match.string[end : end + 1] in ('" ', "' ")
    ):
        return None  # the first word of a label
    # In `DB_PASS=…` and in a connection string, a value needs no quotes to be a literal.
    is_literal = group == "quoted" or (not name.islower() and start == match.end("closed") + 1)
    if not (is_literal and match["password"]) and _pattern(_EXPRESSION).fullmatch(value):
        return None
    if _looks_random(value) or (is_literal and match["password"] and _is_chosen_password(match, value)):
        return start, start + len(value)
    return None


def _looks_random(word: str) -> bool:
    if not word.isascii() or _pattern(_NAME_OF_ONE).fullmatch(word) or sum(map(str.isalpha, word)) < 2:
        return False
    return bool(re.search(r"\d|\w[$%!@#^&*]\w", word)) or len(re.findall("[a-z][A-Z]", word)) >= 4


def _is_chosen_password(match: re.Match[str], value: str) -> bool:
    """People make passwords of words. Those count only under a setting's name, such as `DB_PASSWORD`."""
    is_setting = match["name"].isupper() and match.string[: match.start()][-1:] == "_"
    names_a_field = re.search(
        r"(?i)^[\w.-]*(?:pass(?:w(?:or)?d)?|pwd)[._-][a-z._-]*$|^[a-z._-]*[._-](?:pass|pwd)", value
    )
    is_plain = value.isascii() and not _pattern(r"[A-Z0-9]+(_[A-Z0-9]+)+|[a-z]+Password").fullmatch(value)
    return is_plain and not names_a_field and (any(map(str.isdigit, value)) or (is_setting and len(value) >= 8))
