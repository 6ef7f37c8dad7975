"""Files, lines and changes that need other treatment than ordinary code."""

import re
from functools import lru_cache

from ghapp.memory.document import Document

SWEEPING_FILES = 60

_CHANGELOG = re.compile(
    r"(?i)(^|/)(change-?_?logs?|changes|history|news|release[-_ ]?notes|relnotes|releases)"
    r"([-_.][\w.-]*\.(md|rst|txt|adoc)$|(\.(md|rst|txt|adoc|markdown|rdoc))?$|(\.d)?/.*\.(md|rst|txt|adoc)$)"
    r"|(^|/)\d*-?release-?notes$"
    r"|(^|/)(_posts/.*|[^/]*(\d\.\d+\.\d|\d{4}-\d\d-\d\d)[^/]*)\.(md|markdown|mdx|rst|adoc)$"  # an announcement
)
_UNRELEASED_LINK = re.compile(r"(?i)\[unreleased\]\W+https?://\S+\.\.\w")
_PAST_TENSE = re.compile(
    r"(?i)\b(since|added in|new in|introduced in|deprecated in|removed in|changed in|fixed in|as of|prior to"
    r"|version_?(added|changed|removed)|deprecated::)\W+(\w+\W+)?v?\d"
)
_LOCK = r"\.lock|\.lockfile|\.sum|[-.]lock\.(json|ya?ml)|shrinkwrap\.json"
_LOCK_NAME = re.compile(rf"({_LOCK})$")
_GENERATED_NAME = re.compile(
    rf"({_LOCK}|\.min\.(js|css)|\.map|\.pb(\.\w+)+|_pb2\w*\.pyi?"
    r"|[._](generated|gen)\.\w+|(^|/)zz_generated[^/]*|(^|/)dist/.*\.([cm]?js|css))$"
)
_GENERATED_HEADER = re.compile(
    r"(?i)@generated|\bdo not (edit|modify)\b|\b(auto-?|automatically )generated\b|\b(code|file|is|was) generated\b"
    r"|^\W*generated (by|from|with)\b"
)
_HEADER_LINES = 6
_COMMENT_STARTS = ("#", "//", "/*", "* ", "*/", "<!--", "-- ", ";", '"""', "{{/*")
_DIRECTIVES = ("#define", "#include", "#if", "#else", "#endif", "#[", "#!")
_PROSE = (".md", ".rst", ".txt", ".adoc", ".markdown")
_SAMPLE = re.compile(
    r"(^|/)((tests?|testing|__tests__|spec|examples?|samples?|fixtures|testdata)/|test_\w+\.py$)|[._](test|spec)\.\w+$"
)
_REVERT = re.compile(r'^Revert "|^This reverts commit [0-9a-f]{7}|^Reverts \S+#\d', re.MULTILINE)


@lru_cache(maxsize=4096)
def is_changelog(path: str) -> bool:
    return _CHANGELOG.search(path) is not None


def looks_ahead(line: str) -> bool:
    """The one line of a changelog that each release rewrites: its link to what is not released yet."""
    return _UNRELEASED_LINK.search(line) is not None


def records_the_past(line: str) -> bool:
    """Whether a version in this line is a fact about history, which a release must leave alone."""
    return _PAST_TENSE.search(line) is not None


@lru_cache(maxsize=4096)
def has_generated_name(path: str) -> bool:
    return _GENERATED_NAME.search(path) is not None


def is_lock_of(path: str, manifest: str) -> bool:
    """Cargo.lock for a Cargo.toml in its folder or below, package-lock.json for package.json, and so on."""
    folder, _, name = path.rpartition("/")
    stem = manifest.rpartition("/")[2].partition(".")[0]
    is_around = manifest.startswith(folder) and manifest != path
    return _LOCK_NAME.search(name) is not None and name.startswith(stem) and is_around


def is_generated(path: str, document: Document | None) -> bool:
    header = document.lines[:_HEADER_LINES] if document else []
    if document and any("pip-compile" in line for line in header):
        return "--hash" in document.content  # the tool keeps a pin that was edited by hand, but cannot keep its hashes
    return has_generated_name(path) or any(_GENERATED_HEADER.search(line[:300]) for line in header)


def is_sample(path: str) -> bool:
    return _SAMPLE.search(path) is not None


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE)


def is_comment(text: str) -> bool:
    """For a stripped line of code."""
    return text == "*" or (text.startswith(_COMMENT_STARTS) and not text.startswith(_DIRECTIVES))


def is_revert(message: str) -> bool:
    return "evert" in message and _REVERT.search(message) is not None
