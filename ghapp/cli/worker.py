"""Run one more worker, on any machine that reaches the service's Redis."""

import argparse
import os

from ghapp.cli.serve import require_posix
from ghapp.errors import LockstepError
from ghapp.settings import Settings, private_redis_socket


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """A worker takes all its settings from the environment."""


def run(arguments: argparse.Namespace) -> int:
    require_posix()
    from ghapp.ops.processes import module_command
    from ghapp.ops.serve import prepare_machine

    settings = Settings.from_environment()
    if settings.private_redis and not private_redis_socket(settings.data_dir).exists():
        raise LockstepError(
            f"No `lockstep serve` is running on {settings.data_dir}. Start it, or set LOCKSTEP_REDIS_URL."
        )
    prepare_machine(settings)
    command = module_command("workers")
    os.execv(command[0], command)
