"""Write everything that is remembered, forgotten memories included, to standard output."""

import argparse
import sys
from pathlib import Path

from ghapp.cli.common import add_workspace_arguments, catch_up, open_workspace, tell
from ghapp.engine.config import valid_rules
from ghapp.engine.overview import rules_in_force, shortlisted
from ghapp.engine.recall import first_that_verify
from ghapp.engine.workspace import Workspace
from ghapp.exchange.lines import write_lines
from ghapp.exchange.markdown import MAX_MEMORIES, agents_section
from ghapp.git.repository import Repository
from ghapp.store.archive import Archived, dump


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument(
        "--format",
        choices=("jsonl", "markdown"),
        default="jsonl",
        help="JSON lines for `import` (the default), or a section for an AGENTS.md",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.server is not None and arguments.format == "jsonl":
        output = write_lines(_from_server(arguments.server, arguments.repo))
    else:
        with open_workspace(arguments) as workspace:
            catch_up(workspace)
            is_markdown = arguments.format == "markdown"
            output = iter([_markdown(workspace).encode()]) if is_markdown else write_lines(dump(workspace.store))
    sys.stdout.buffer.writelines(output)
    return 0


def _from_server(url: str, path: Path) -> list[Archived]:
    """Fails if it is down: a backup of the server must not quietly turn into one of this clone."""
    from ghapp.remote.replica import replica_for

    with Repository(path) as repository:
        replica = replica_for(url, repository)
    replica.sync(tell)
    return replica.entries


def _markdown(workspace: Workspace) -> str:
    memories = workspace.store.recent()
    checkout = workspace.checkout()
    rules = rules_in_force(workspace.store, valid_rules(checkout, tell))
    # The section goes into a guide, which need not be told what the guides say.
    unsaid = [memory for memory in (*memories, *rules) if not memory.is_quoted]
    listed = first_that_verify(shortlisted(workspace.store, unsaid), checkout, MAX_MEMORIES)
    # Sorted, so that the file changes little from one export to the next.
    listed.sort(key=lambda verified: (verified.spots[0].path, verified.memory.id))
    return agents_section(listed, len(memories)) + "\n"
