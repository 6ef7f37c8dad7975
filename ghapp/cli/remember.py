"""Store a fact with the lines that show it. Cite several places to have them checked for changing together."""

import argparse
import getpass
import os
import re
from pathlib import Path

from ghapp.cli.common import add_workspace_arguments, catch_up, open_workspace, output_style, path_locator
from ghapp.engine.remember import Statement
from ghapp.memory.lifecycle import LIFETIME_DAYS
from ghapp.memory.model import Origin, Source
from ghapp.render.life import remembered_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument("--subject", default="", help="a few words for lists (default: the start of the fact)")
    parser.add_argument("--fact", required=True, help="what holds, in a sentence")
    parser.add_argument(
        "--cite",
        required=True,
        nargs="+",
        action="extend",
        metavar="PATH:LINE",
        help="where it shows: PATH, PATH:LINE or PATH:START-END",
    )
    parser.add_argument("--reason", default="", help="why it matters")


def run(arguments: argparse.Namespace) -> int:
    with open_workspace(arguments) as workspace:
        root = workspace.repository.work_tree
        catch_up(workspace)
        citations = [_from_root(written, root) for written in arguments.cite]
        statement = Statement(arguments.subject, arguments.fact, citations, arguments.reason)
        remembered = workspace.remember(statement, Source(Origin.PERSON, agent="", person=user_name()))
    print("\n".join(remembered_lines(remembered.memory, remembered.result, output_style(), path_locator(root))))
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
