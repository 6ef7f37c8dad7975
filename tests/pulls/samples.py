"""Findings and verdicts to render, and a reader that sees Markdown as GitHub does."""

import re
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from msgspec.structs import replace

from ghapp.memory.model import ChangeRef, Citation, Kind, Memory, digest
from ghapp.memory.verification import Spot, Status, Verified
from ghapp.render.links import Links
from ghapp.review.candidate import Location, Problem
from ghapp.review.verdict import Finding, Level, Verdict
from ghapp.text.diff import Edit

URL = "https://github.example/acme/widgets"
LINKS = Links(URL)
HEAD = "5d41402abc4b2a76b9719d911017c592ae41e464"

API_VERSION = Memory(
    "7f3a9c21" + "0" * 24,
    Kind.VALUE,
    "API_VERSION stays the same in 3 files",
    "API_VERSION holds the same value in constants.ts, api.go and api-reference.md.",
    (
        Citation("src/client/sdk/constants.ts", 14, value="v2.1.4"),
        Citation("server/routes/api.go", 8, value="v2.1.4"),
        Citation("docs/api-reference.md", 37, value="v2.1.4"),
    ),
    evidence=(ChangeRef("a" * 40, pull=412),),
    updated=1,
)


def finding(path="server/routes/api.go", line=11, text='const APIVersion = "v2.1.4"', **fields):
    plain = Finding(
        memory=API_VERSION,
        problem=Problem.STALE_VALUE,
        confidence=0.97,
        changed=Location("src/client/sdk/constants.ts", 14),
        missed=Location(path, line),
        message=f"{path}:{line} still says v2.1.4.",
        key=f"key:{path}:{line}",
        level=Level.COMMENT,
        old="v2.1.4",
        new="v2.2.0",
        edit=Edit(line, (text,), (text.replace("v2.1.4", "v2.2.0"),)),
    )
    return replace(plain, **fields)


EXAMPLE = (finding(), finding("docs/api-reference.md", 37, "The current API version is `v2.1.4`."))


def memory(number, **fields):
    places = (Citation(f"packages/p{number}/package.json", 3), Citation(f"packages/p{number}/src/version.ts", 1))
    subject = f"The version of p{number} stays the same in 2 files"
    return replace(replace(API_VERSION, id=digest(str(number)), subject=subject, citations=places), **fields)


def verified(memory, *statuses, values=()):
    spots = (
        Spot(
            cited,
            statuses[index] if statuses else Status.INTACT,
            cited.path,
            cited.line,
            value=values[index] if values else cited.value,
        )
        for index, cited in enumerate(memory.citations)
    )
    return Verified(memory, tuple(spots))


def verdict(*findings, **fields):
    return Verdict("b" * 40, HEAD, "c" * 40, findings, **fields)


_MARKDOWN = MarkdownIt("gfm-like")
_MARKDOWN.linkify.set({"fuzzy_link": False})  # GitHub links www.example.com, but not setup.py
_GITHUB_ACTS_ON = re.compile(r"@\w|#\d|GH-\d|www\.|://|\$|:\w+:|\b[0-9a-f]{7,40}\b", re.IGNORECASE)


def html(markdown):
    return _MARKDOWN.render(markdown)


class Page(HTMLParser):
    """Rendered Markdown: its `tags`, `links`, `text`, `code`, and the `prose` that GitHub searches for references."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.links, self.code, self.text, self.prose, self._open = [], [], [], "", "", []
        self.feed(html(markdown))
        self.close()
        assert not self._open, f"left open: {self._open}"

    @property
    def references(self):
        return _GITHUB_ACTS_ON.findall(self.prose)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.code += [""] * (tag == "code")
        self._open += [tag] * (tag not in ("br", "hr"))
        self.prose += " "

    def handle_startendtag(self, tag, attributes):
        self.handle_starttag(tag, attributes)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag
        self.prose += " "

    def handle_data(self, data):
        self.text += data
        if "code" in self._open:
            self.code[-1] += data
        elif "a" not in self._open:
            self.prose += data
