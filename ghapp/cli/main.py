"""Chooses the command, and turns whatever goes wrong into a message and an exit status.

Each command is a module of this package with `add_arguments(parser)` and `run(arguments)`.
Only the chosen one is imported, so that `check` starts at once.
"""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from ghapp.errors import LockstepError
from ghapp.render.printable import printable_lines

COULD_NOT_RUN = 2
_HOOK_COULD_NOT_RUN = 1  # an agent takes 2 as an order to go on working, again and again
INTERRUPTED = 130  # as a shell reports SIGINT and SIGPIPE
PIPE_CLOSED = 141
_COLLECTING = (50_000, 2, 2)  # young objects are searched for cycles less often than usual, and old ones as often

COMMANDS = {
    "check": "review a change: which linked places did it miss?",
    "learn": "learn from the default branch's history",
    "memories": "list memories, verified against the checkout",
    "browse": "serve the memory page for this clone",
    "backtest": "replay history to see what Lockstep would have said",
    "remember": "state that places belong together, or note a convention",
    "forget": "retire a memory, until it is restored",
    "restore": "undo forget",
    "why": "show the evidence behind a memory",
    "export": "write memories as JSON lines",
    "import": "read memories from JSON lines",
    "mcp": "serve memories to a coding agent",
    "hook": "check a coding agent's change before it stops",
    "serve": "run the GitHub App: web server, workers and, if needed, Redis",
    "worker": "run one more worker",
    "doctor": "check an installation of the GitHub App",
}
_MODULE_NAMES = {"import": "import_"}


atexit.register(gc.freeze)  # or Python would search all that is left for cycles, only to exit


def main(argv: Sequence[str] | None = None) -> int:
    _prepare_streams()
    gc.set_threshold(*_COLLECTING)
    words = sys.argv[1:] if argv is None else argv
    chosen = next((word for word in words if word in COMMANDS), None)
    try:
        status = _run(words, chosen)
        sys.stdout.flush()
    except SystemExit as stop:
        if stop.code != COULD_NOT_RUN or chosen != "hook":
            raise
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except LockstepError as error:
        _complain(str(error))
    except Exception as error:
        _report_unexpected(error)
    else:
        return status
    return _HOOK_COULD_NOT_RUN if chosen == "hook" else COULD_NOT_RUN


def _run(argv: Sequence[str], chosen: str | None) -> int:
    parser = argparse.ArgumentParser(
        prog="lockstep",
        description="Learns which places in a repository change together, and says which one a change missed.",
        epilog="Start with `lockstep check` in a clone. Exit status: 0 nothing to report, 1 findings, 2 could not run.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, allow_abbrev=False)
        if name == chosen:
            module = _load_command(name)
            command.description = module.__doc__
            module.add_arguments(command)
    arguments = parser.parse_args(argv)
    if not arguments.command:
        parser.print_help(sys.stderr)
        return COULD_NOT_RUN
    return int(module.run(arguments))


def _load_command(name: str) -> ModuleType:
    """Modules last as long as the process, so searching them for garbage, now and again on exit, only costs time."""
    path = f"ghapp.cli.{_MODULE_NAMES.get(name, name)}"
    if path not in sys.modules:
        gc.disable()
        try:
            import_module(path)
            gc.freeze()
        finally:
            gc.enable()
    return sys.modules[path]


class _PrintVersion(argparse.Action):
    """Unlike argparse's own, this looks the version up only when asked: that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        print("lockstep", version("lockstep-ghapp"))
        parser.exit()


def _prepare_streams() -> None:
    """A stream that the caller closed acts as the null device, and no character fails to print."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _discard_output() -> None:
    """Python flushes once more on exit, and would complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _complain(message: str) -> None:
    print(f"lockstep: {printable_lines(message)}", file=sys.stderr)


def _report_unexpected(error: Exception) -> None:
    import errno
    import traceback

    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.EDQUOT):
        _complain(f"cannot use {error.filename or 'a file'}: {error.strerror}. Check permissions and free disk space.")
        if not error.filename:
            _discard_output()
        return
    print(printable_lines("".join(traceback.format_exception(error))), file=sys.stderr)
    _complain("this is a bug in Lockstep. Please report it with the lines above.")
