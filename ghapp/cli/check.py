"""Catch up on the default branch's history, then review a change from its merge base."""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path

from ghapp.cli.batch import answer_requests
from ghapp.cli.common import add_workspace_arguments, open_workspace, output_style, path_locator, progress_bar
from ghapp.engine.fix import Fixes, apply_fixes
from ghapp.engine.workspace import Workspace
from ghapp.errors import LockstepError
from ghapp.render.json import explained_json, finding_json, report_json
from ghapp.render.style import BOLD, GREEN, YELLOW
from ghapp.render.terminal import Terminal
from ghapp.render.weighing import weighing_lines
from ghapp.review.verdict import Verdict
from ghapp.search import BUDGET

FINDINGS = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument("--base", metavar="REV", help="what it will be merged into (default: the default branch)")
    parser.add_argument("--head", metavar="REV", help="the change (default: the working tree, untracked files too)")
    parser.add_argument("--fix", action="store_true", help="write the exact fixes, then report what is left")
    parser.add_argument("--drafts", action="store_true", help="with --fix, also write the edits that a model drafted")
    parser.add_argument("--all", action="store_true", help="report what is out of step in the whole tree")
    parser.add_argument("--explain", action="store_true", help="also show rejected candidates, and why")
    parser.add_argument(
        "--related", action="store_const", const=BUDGET, default=0, help="also show places that are worth a look"
    )
    parser.add_argument("--question", action="store_true", help="print what a model would be sent, and send nothing")
    parser.add_argument("--no-model", action="store_true", help="do not ask the configured model")
    parser.add_argument(
        "--fail-check", action="store_true", help="as with fail_check, let the checks alone decide the exit status"
    )
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--format", choices=("text", "json", "github"), help="github writes Actions annotations")
    formats.add_argument("--json", action="store_const", dest="format", const="json", help="short for --format json")
    parser.add_argument(
        "--batch", action="store_true", help='answer each {"base": REV, "head": REV} line of input with a JSON report'
    )


def run(arguments: argparse.Namespace) -> int:
    if "" in (arguments.base, arguments.head):
        raise LockstepError("--base or --head is empty. Name a revision, or leave the option out.")
    if arguments.batch and (
        arguments.base or arguments.head or arguments.fix or arguments.format not in (None, "json")
    ):
        raise LockstepError(
            "--batch reads its revisions from standard input and writes JSON. "
            "It takes only --repo, --server, --explain, --related and --no-model."
        )
    if arguments.all and (arguments.base or arguments.head or arguments.batch):
        raise LockstepError("--all reads the whole checkout, not a change. Leave out --base, --head and --batch.")
    if arguments.all and arguments.related:
        raise LockstepError("--related searches from a change, and --all has none. Leave out one of them.")
    if arguments.drafts and not arguments.fix:
        raise LockstepError("--drafts adds to --fix. Give both.")
    if arguments.question and (arguments.all or arguments.batch or arguments.fix or arguments.format):
        raise LockstepError("--question prints text about one change. Leave out --all, --batch, --fix and the format.")
    with open_workspace(arguments) as workspace:
        _follow_pre_commit(workspace, arguments)
        if arguments.question:
            from ghapp.cli.reading import print_question

            print_question(workspace, _checked(workspace, arguments, arguments.head))
            return 0
        if arguments.batch:
            report = explained_json if arguments.explain else report_json
            answer_requests(workspace, lambda verdict: report(_read(workspace, arguments, verdict)), arguments.related)
            return 0
        if arguments.fix:
            verdict, fixes = _fix(workspace, arguments)
        else:
            verdict, fixes = _read(workspace, arguments, _checked(workspace, arguments, arguments.head)), None
        for line in _output(arguments, workspace, verdict, fixes):
            print(line)
    return FINDINGS if any(finding.can_fail for finding in verdict.comments) else 0


def _checked(workspace: Workspace, arguments: argparse.Namespace, head: str | None = None) -> Verdict:
    with progress_bar("Learning") as progress:
        if arguments.all:
            return workspace.check_all(progress)
        return workspace.check(arguments.base, head, progress=progress, related=arguments.related)


def _read(workspace: Workspace, arguments: argparse.Namespace, verdict: Verdict, *, ask: bool = True) -> Verdict:
    if arguments.no_model or arguments.all or not os.environ.get("LOCKSTEP_MODEL", "").strip():
        return verdict
    from ghapp.cli.reading import read

    return read(workspace, verdict, ask=ask, fail_check=arguments.fail_check)


def _follow_pre_commit(workspace: Workspace, arguments: argparse.Namespace) -> None:
    """Under pre-commit, the change is what is being committed or pushed. It has put unstaged edits aside itself."""
    workspace.reads_untracked = not os.environ.get("PRE_COMMIT")
    pushed, repository = os.environ.get("PRE_COMMIT_TO_REF"), workspace.repository
    if pushed and not (arguments.head or arguments.all or arguments.batch):
        arguments.head = pushed
        if repository.commit(pushed) != repository.find_commit("HEAD"):
            arguments.fix = False  # its files are not here to be edited


def _fix(workspace: Workspace, arguments: argparse.Namespace) -> tuple[Verdict, Fixes]:
    repository, head = workspace.repository, arguments.head
    if not repository.work_tree:
        raise LockstepError("--fix edits a working tree, and there is none here. Run it in a checkout.")
    if head and repository.commit(head) != repository.commit("HEAD"):
        raise LockstepError(f"--fix edits the working tree, and {head} is not checked out. Check it out first.")
    verdict = _read(workspace, arguments, _checked(workspace, arguments))
    findings = [finding.with_draft_as_edit() if arguments.drafts else finding for finding in verdict.comments]
    fixes = apply_fixes(repository.work_tree, workspace.reviewed, findings)
    if fixes.applied:
        verdict = _read(workspace, arguments, _checked(workspace, arguments), ask=False)
    return verdict, fixes


def _output(
    arguments: argparse.Namespace, workspace: Workspace, verdict: Verdict, fixes: Fixes | None
) -> Iterator[str]:
    name = arguments.format
    if name == "json":
        fixed = {"fixed": [finding_json(finding) for finding in fixes.applied]} if fixes else {}
        yield json.dumps((explained_json if arguments.explain else report_json)(verdict) | fixed)
    elif name == "github":
        from ghapp.render.actions import step_summary, workflow_commands

        yield from workflow_commands(verdict)
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(summary).open("a", encoding="utf-8") as file:
                file.write(step_summary(verdict))
    else:
        style, locate = output_style(), path_locator(workspace.repository.work_tree)
        if fixes:
            for finding in fixes.applied:
                yield style("fixed ", BOLD, GREEN) + style(f"{locate(finding.missed.path)}:{finding.missed.line}")
            for finding, reason in fixes.skipped:
                place = f"{locate(finding.missed.path)}:{finding.missed.line}"
                yield style("not fixed ", BOLD, YELLOW) + style(f"{place}: {reason}")
            yield from [""] if any(fixes) else []
        if arguments.explain:
            yield from weighing_lines(verdict, style)
        yield from Terminal(workspace.reviewed, style, locate).report(
            verdict, fix_command="" if fixes else f"lockstep check{' --all' * arguments.all} --fix"
        )
