"""Serve this repository's memories and a notebook to a coding agent, over standard input and output."""

import argparse

from ghapp.agents.notebook.conversations import checked_id, new_id
from ghapp.agents.notebook.opening import configured_lines
from ghapp.cli.common import add_workspace_arguments
from ghapp.remote.address import checked_server_url


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument("--session", metavar="ID", help="the conversation whose notes to resume (default: a new one)")


def run(arguments: argparse.Namespace) -> int:
    url = None if arguments.server is None else checked_server_url(arguments.server)
    conversation, user_lines = checked_id(arguments.session or new_id()), configured_lines()

    from ghapp.agents.tools.server import build_server  # a second of imports, which --help can do without

    build_server(arguments.repo, url, conversation, user_lines).run()
    return 0
