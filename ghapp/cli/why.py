"""Show where a memory came from, how it has fared, and each correction."""

import argparse

from ghapp.cli.common import (
    add_repo_argument,
    add_server_argument,
    open_workspace,
    output_style,
    path_locator,
    progress_bar,
)
from ghapp.engine.why import why
from ghapp.render.life import explanation_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_repo_argument(parser)
    add_server_argument(parser)
    parser.add_argument("id", metavar="ID", help="the memory's id, or its start")


def run(arguments: argparse.Namespace) -> int:
    with open_workspace(arguments) as workspace:
        with progress_bar("Learning") as progress:
            workspace.learn(progress=progress)
        explanation = why(workspace.store, arguments.id, workspace.checkout())
        locate = path_locator(workspace.repository.work_tree)
    print("\n".join(explanation_lines(explanation, output_style(), locate)))
    return 0
