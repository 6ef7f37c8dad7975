"""Run the web server, workers and, if needed, Redis."""

import argparse
import os
from collections.abc import Callable

from ghapp.errors import LockstepError
from ghapp.logs import configure_logging
from ghapp.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=up_to(65535), default=8000, help="0 picks a free one (default: %(default)s)")
    parser.add_argument(
        "--workers", type=up_to(256), default=1, metavar="N", help="0 if they run elsewhere (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    require_posix()
    from ghapp.ops.serve import serve

    settings = Settings.from_environment()
    configure_logging(settings.log_level)
    serve(settings, arguments.host, arguments.port, arguments.workers)
    return 0


def require_posix() -> None:
    if os.name != "posix":
        raise LockstepError("The service needs Linux or macOS. On Windows, run it in WSL or a container.")


def up_to(largest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not 0 <= int(text) <= largest:
            raise argparse.ArgumentTypeError(f"must be between 0 and {largest}")
        return int(text)

    return number
