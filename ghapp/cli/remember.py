"""Store a fact, a one-way rule or a convention. Cite several places to have them checked for changing together."""

import argparse
import getpass
import os
import re
from pathlib import Path

from ghapp.cli.common import add_workspace_arguments, catch_up, open_workspace, output_style, path_locator
from ghapp.engine.remember import Statement
from ghapp.errors import LockstepError
from ghapp.memory.lifecycle import LIFETIME_DAYS
from ghapp.memory.model import TERM_NAMES, Origin, Source, Terms
from ghapp.memory.terms import checked_terms
from ghapp.render.life import remembered_lines

_TERMS = {
    "--when": ("GLOB", "a one-way rule: a change to these files calls for a change to --then"),
    "--then": ("GLOB", "each * stands for what the same * matched in --when"),
    "--applies-to": ("GLOB", "the files that a convention is for, also future ones"),
    "--require": ("REGEX", "each such file must match; with --then, a line written there must"),
    "--forbid": ("REGEX", "no added line may match"),
    "--where": ("REGEX", "only lines that match this are checked, or set off a rule"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument("--subject", default="", help="a few words for lists (default: the start of the fact)")
    parser.add_argument("--fact", default="", help="what holds, in a sentence; a rule or a check can do without")
    parser.add_argument(
        "--cite",
        default=[],
        nargs="+",
        action="extend",
        metavar="PATH:LINE",
        help="where it shows: PATH, PATH:LINE or PATH:START-END (default: files that the globs match)",
    )
    parser.add_argument("--reason", default="", help="why it matters")
    for option, (metavar, meaning) in _TERMS.items():
        parser.add_argument(option, default="", metavar=metavar, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    terms = checked_terms(Terms(**{name: getattr(arguments, name) for name in TERM_NAMES}))
    if not (arguments.cite or terms.scope):
        raise LockstepError("say where it holds: give --cite, --applies-to, or --when and --then.")
    if not (arguments.fact or terms.has_check):
        raise LockstepError("say what holds: give --fact.")
    with open_workspace(arguments) as workspace:
        root = workspace.repository.work_tree
        catch_up(workspace)
        citations = [_from_root(written, root) for written in arguments.cite]
        statement = Statement(arguments.subject, arguments.fact, citations, arguments.reason, terms=terms)
        remembered = workspace.remember(statement, Source(Origin.PERSON, agent="", person=user_name()))
    style = output_style()
    print("\n".join(remembered_lines(remembered.memory, remembered.result, style, path_locator(root))))
    if remembered.adherence:
        print(style(remembered.adherence.summary))
    for old in remembered.similar:
        print(
            style(f"{old.short_id} is similar: {old.fact} If this replaces it, run `lockstep forget {old.short_id}`.")
        )
    if remembered.memory.source.origin is Origin.AGENT:
        print(f"The server keeps it as an agent's: until it goes unused for {LIFETIME_DAYS} days.")
    return 0


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return ""


def _from_root(written: str, root: Path | None) -> str:
    """In a folder of the clone, a path that exists from there means that file, as it does for git."""

    def rooted(match: re.Match[str]) -> str:
        path = Path(os.path.normpath(Path.cwd() / match[0].strip()))
        is_ours = root and path != root and path.is_relative_to(root) and os.path.lexists(path)
        return path.relative_to(root).as_posix() if root and is_ours else match[0]

    return re.sub(r"(?:^|(?<=,))[^,:#]+", rooted, written)
