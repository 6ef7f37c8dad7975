"""Remove a memory for good. History, pull requests and agents cannot teach it again."""

import argparse

from ghapp.cli.common import add_workspace_arguments, catch_up, open_workspace, output_style
from ghapp.cli.remember import user_name
from ghapp.render.life import forgotten_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument("id", metavar="ID", help="the memory's id, or its start")


def run(arguments: argparse.Namespace) -> int:
    with open_workspace(arguments) as workspace:
        catch_up(workspace)
        tombstone = workspace.forget(arguments.id, user_name())
    print(forgotten_line(tombstone, output_style()))
    return 0
