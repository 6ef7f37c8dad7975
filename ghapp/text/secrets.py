"""Recognises credentials, which must not be copied into a memory that every reader and agent is shown."""

import re

_FORMATS = {
    "a private key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9_.-]{20}|github_pat_\w{20})",
    "an AWS access key": r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    "a Slack token": r"\bxox[abeprs]-[0-9A-Za-z-]{10}|hooks\.slack\.com/services/T\w{1,20}/B\w{1,20}/\w{10}",
    "an API key": r"\b(?:[sr]k_live_|glpat-|npm_(?=[A-Za-z0-9]{30})|pypi-AgE|AIza|sk-(?=[\w-]{0,60}[A-Z]))[\w-]{20}",
    "a signed token": r"(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8}",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _FORMATS.items()}
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}:([^\s/@]{3,200})@")
_ASSIGNED = re.compile(
    r"(?i)(?:(?:passw(?:or)?d|secret|token|(?:api|access|secret|private)[_ -]?key)[\"'`]?\s{0,8}(?::=|=>|[:=]|\bis\b)"
    r"|\bbearer)\s{0,8}[\"'`]?([\w+/=!@#%^&*~-]{8,200})(?![\w(\[]|\.\w)"
)
_PLACEHOLDER = re.compile(r"(?i)[$<{%]|\*\*\*|xxx|example|change-?me|your|dummy|redacted|^pass(word)?$|^secret$")
_NAME_OF_ONE = re.compile(
    r"[A-Z0-9]++(_[A-Z0-9]++)+|[a-z]++\d{0,3}([_-][a-z]++\d{0,3})+|[a-z]++\d{0,3}([A-Z][a-z]++\d{0,3})*[A-Z][a-z]++"
)


def credential_in(text: str) -> str | None:
    """What kind of credential the text seems to hold. Never the credential itself."""
    for name, pattern in _PATTERNS.items():
        if pattern.search(text):
            return name
    if any(not _PLACEHOLDER.search(password) for password in _URL_PASSWORD.findall(text)):
        return "a password in a URL"
    return "a password or token" if any(map(_looks_random, _ASSIGNED.findall(text))) else None


def _looks_random(word: str) -> bool:
    is_mixed = any(map(str.isdigit, word)) and any(map(str.isalpha, word))
    return is_mixed and not _PLACEHOLDER.search(word) and not _NAME_OF_ONE.fullmatch(word)
