"""Catch up on the default branch's history, then review a change from its merge base."""

import argparse
import json

from ghapp.cli.batch import answer_requests
from ghapp.cli.common import add_repo_argument, progress_bar
from ghapp.engine.workspace import Workspace
from ghapp.render.json import report_json
from ghapp.render.printable import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_repo_argument(parser)
    parser.add_argument(
        "--base", metavar="REV", help="what the change will be merged into (default: the default branch)"
    )
    parser.add_argument("--head", metavar="REV", help="the change (default: the working tree)")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument("--batch", action="store_true", help="answer JSON requests from standard input, line by line")


def run(arguments: argparse.Namespace) -> int:
    with Workspace(arguments.repo) as workspace:
        if arguments.batch:
            answer_requests(workspace)
            return 0
        with progress_bar("Learning") as progress:
            verdict = workspace.check(arguments.base, arguments.head, progress=progress)
    if arguments.json:
        print(json.dumps(report_json(verdict)))
    else:
        for finding in verdict.findings:
            print(printable(finding.message))
    return 1 if verdict.comments else 0
