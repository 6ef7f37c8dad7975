"""What the local commands share: options, the progress bar and the choice of colour."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ghapp.engine.workspace import Workspace
from ghapp.render.printable import printable_lines
from ghapp.render.style import Style

_SECONDS_BEFORE_BAR = 0.3


def add_repo_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repo", type=Path, default=Path(), metavar="PATH", help="the clone, or a folder in it (default: here)"
    )


def add_workspace_arguments(parser: argparse.ArgumentParser) -> None:
    """Which clone, and whose memories."""
    add_repo_argument(parser)
    parser.add_argument("--server", metavar="URL", help="use the memories of the App at this address, with your token")


def open_workspace(arguments: argparse.Namespace) -> Workspace:
    if arguments.server is None:
        return Workspace(arguments.repo, tell)
    from ghapp.remote.workspace import SharedWorkspace  # only this needs an HTTP library

    return SharedWorkspace(arguments.repo, arguments.server, tell)


def catch_up(workspace: Workspace) -> str:
    """Learn behind a progress bar. Returns the commit that the memories now reflect."""
    with progress_bar("Learning") as progress:
        return workspace.learn(progress=progress).commit


def tell(notice: str) -> None:
    print(f"lockstep: {printable_lines(notice)}", file=sys.stderr)


def count(text: str) -> int:
    """The type of an option that takes a number of things."""
    if not (text.isascii() and text.isdigit() and len(text) <= 9):
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 to 999999999, not {text!r}")
    return int(text)


def output_style() -> Style:
    return Style(colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A callback that draws on standard error, or None if that is no terminal. Short work shows no bar."""
    bar = None

    def advance(done: int, total: int) -> None:
        nonlocal bar
        if bar is None:
            if done >= total:
                return
            from tqdm import tqdm

            bar = tqdm(desc=label, total=total, initial=done, unit=" changes", leave=False, delay=_SECONDS_BEFORE_BAR)
        bar.total = total
        bar.update(done - bar.n)
        if done >= total:
            bar.close()
            bar = None

    try:
        yield advance if sys.stderr.isatty() else None
    finally:
        if bar is not None:
            bar.close()


def path_locator(work_tree: Path | None) -> Callable[[str], str]:
    """In a folder of the clone, paths are shown from there, as git does, so that they can be opened."""
    try:
        here = Path.cwd()
    except FileNotFoundError:  # switching branches can remove the folder we stand in
        return str
    if not work_tree or here == work_tree or not here.is_relative_to(work_tree):
        return str
    return lambda path: os.path.relpath(work_tree / path, here) + "/" * path.endswith("/")
