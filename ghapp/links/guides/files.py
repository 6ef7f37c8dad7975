"""Finds the files that instruct contributors and agents, and the paths that each applies to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ghapp.memory.terms import MAX_GLOB_LENGTH, glob_for, glob_mistake, tidy_glob
from ghapp.text.document import Document
from ghapp.text.files import is_historical, is_prose, is_sample, is_translation, is_vendored

# An agent's file applies to the folder that it, or its tool's folder, stands in.
_GUIDE = re.compile(
    r"(?i)(?P<folder>.*/)??(?:(?P<agents>(?:\.claude/)?(?:agents|claude|gemini)\.md|\.cursorrules"
    r"|\.(?:cursor|claude)/rules/.+\.mdc?|\.github/(?:copilot-instructions|instructions/.+\.instructions)\.md)"
    r"|(?P<template>pull_request_template(?:/[^/]+)?(?:\.md|\.txt)?)"
    r"|releas(?:e|ing)[-_]?(?:process|checklist|guide)?\.\w+|cod(?:e|ing)[-_]?(?:style|standards|guidelines)\.\w+"
    r"|contribut(?:e|ing|ors?)/.+\.\w+|(?:contribut(?:e|ing|ion)|developing|development|hacking)(?:\.\w+)?)"
)
_SIGNS = ("agents", "claude", "gemini", "cursor", "instruct", "pull_r", "releas", "cod", "contrib", "develop", "hack")
_SCOPE_KEYS = ("applyTo", "globs", "paths")  # Copilot's, Cursor's and Claude Code's
_MAX_GLOBS = 20


class Guide(NamedTuple):
    path: str
    start: int  # the first line after the front matter
    scopes: tuple[str, ...]  # globs; none if it speaks of the whole repository
    is_template: bool = False  # of pull requests, whose instructions often stand in comments


def is_guide(path: str) -> bool:
    """For any number of paths, so a quick test comes first."""
    lowered = path.lower()
    if not any(sign in lowered for sign in _SIGNS) or not (named := _GUIDE.fullmatch(path)):
        return False
    is_text = named["agents"] or is_prose(path) or "." not in path.rpartition("/")[2]
    *folders, _ = path.split("/")
    is_regional = any(len(name) <= 7 and name[2:3] == "-" and is_translation(f"{name[:2]}/a.md") for name in folders)
    is_copy = not named["agents"] and (is_regional or is_historical("/".join(folders) + "/guide.md"))
    return bool(is_text) and not (is_copy or is_vendored(path) or is_sample(path) or is_translation(path))


def guide_at(path: str, document: Document) -> Guide:
    named = _GUIDE.fullmatch(path)
    assert named
    front = _front_matter(document)
    folder = f"/{glob_for(named['folder'])}" if named["agents"] and named["folder"] else ""
    globs = [_under(folder, glob) for glob in _globs(front)] if named["agents"] else []
    scopes = tuple(globs[:_MAX_GLOBS] or filter(None, [folder]))
    return Guide(path, len(front) + 3 if front else 1, scopes, bool(named["template"]))


def _front_matter(document: Document) -> list[str]:
    if document.text(1) != "---":
        return []
    end = next((line for line in range(2, len(document.lines) + 1) if document.text(line) == "---"), 2)
    return document.lines[1 : end - 1]


def _globs(front: list[str]) -> Iterator[str]:
    """Cursor writes `globs: *.ts,*.tsx`, which is not YAML, so no YAML parser reads these."""
    key = ""
    for line in front:
        if line.strip().startswith("- "):
            value = line.strip()[2:]
        else:
            key, _, value = line.partition(":")
        if key not in _SCOPE_KEYS:
            continue
        for written in re.findall(r"(?:\{[^{}]*\}|[^\s,\"'\[\]])+", value[:MAX_GLOB_LENGTH]):
            yield from (glob for glob in expanded(tidy_glob(written)) if glob.strip("*/") and not glob_mistake(glob))


def expanded(glob: str) -> list[str]:
    """`*.ts` and `*.tsx` for `*.{ts,tsx}`."""
    start, _, rest = glob.partition("{")
    choices, closed, end = rest.partition("}")
    if not closed:
        return [glob]
    endings = expanded(end)
    return [start + choice + ending for choice in choices.split(",") for ending in endings][:_MAX_GLOBS]


def _under(folder: str, glob: str) -> str:
    if not folder:
        return glob
    return folder + (glob.lstrip("/") if "/" in glob else f"**/{glob}")
