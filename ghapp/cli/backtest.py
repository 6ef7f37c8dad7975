"""Replay history, knowing only the past at each step, to see what Lockstep would have said. Nothing is stored."""

import argparse
import json

from ghapp.backtest.changes import backtest
from ghapp.backtest.report import backtest_json, backtest_report
from ghapp.cli.common import add_repo_argument, count, output_style, progress_bar
from ghapp.engine.teaching import teaching_tip
from ghapp.git.checkout import require_history
from ghapp.git.repository import Repository


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_repo_argument(parser)
    parser.add_argument(
        "--changes", type=count, default=300, metavar="N", help="replay the last N; 0 for all (default: %(default)s)"
    )
    parser.add_argument("--tip", metavar="REV", help="the last change to replay (default: the default branch)")
    parser.add_argument("--json", action="store_true", help="print the figures and every comment as JSON")


def run(arguments: argparse.Namespace) -> int:
    with Repository(arguments.repo) as repository:
        require_history(repository)
        tip = teaching_tip(repository) if arguments.tip is None else repository.commit(arguments.tip)
        with progress_bar("Learning") as learning, progress_bar("Replaying") as replaying:
            result = backtest(repository, tip, arguments.changes, learning, replaying)
    print(json.dumps(backtest_json(result)) if arguments.json else "\n".join(backtest_report(result, output_style())))
    return 0
