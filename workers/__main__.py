"""A worker: a scheduler, a janitor, and an RQ process for each lane. An idle one helps out in the quick lane.

The first SIGTERM lets running jobs finish; the second abandons them to their leases.
"""

import gc
import logging
import pkgutil
import sys
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing.process import BaseProcess

from ghapp.credentials import signing_key
from ghapp.errors import LockstepError
from ghapp.github.api import tls_context
from ghapp.logs import configure_logging
from ghapp.ops.supervisor import StopSignals
from ghapp.service.tasks import Lane
from ghapp.settings import Settings
from workers.runtime.janitor import keep_disk_clear
from workers.runtime.process import connect, fork, quieten_rq, settle_proxies, work
from workers.runtime.scheduler import Scheduler

log = logging.getLogger("workers")

_LANES = ((Lane.QUICK,), (Lane.SLOW, Lane.QUICK))
_QUESTIONS_AT_ONCE = 4
# What a job would otherwise import afresh after each fork: these packages with all their modules, and these modules.
_PACKAGES = ("ghapp.config", "ghapp.engine", "ghapp.index", "ghapp.links", "ghapp.review")
_MODULES = ("workers.runner", "ast_grep_py", "encodings.idna", "filelock", "h11", "httpcore", "markdown_it.tree", "re2")
_RESTART_SECONDS = 1


def main() -> None:
    settings = Settings.from_environment()
    configure_logging(settings.log_level)
    quieten_rq()
    _prepare_to_fork(settings)

    signals = StopSignals()
    scheduler = Scheduler(settings, connect(settings.redis_url))
    duties = [partial(work, settings.redis_url, lanes) for lanes in _lanes(settings)]
    duties.append(partial(keep_disk_clear, settings))
    children = [fork(duty) for duty in duties]
    next_look = 0.0
    log.info("The worker is ready")
    while not signals.count:
        if time.monotonic() >= next_look:
            next_look = time.monotonic() + _RESTART_SECONDS
            children = [child if child.is_alive() else fork(duty) for child, duty in zip(children, duties, strict=True)]
        scheduler.tick()
    _stop(children, signals)


def _prepare_to_fork(settings: Settings) -> None:
    """Does once what each job would do again."""
    for package in map(import_module, _PACKAGES):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(found.name)
    for module in _MODULES:
        import_module(module)
    if settings.model:
        import_module("ghapp.reader.client")
    with suppress(LockstepError):  # each job says what is wrong, until it is mended
        if credentials := settings.credentials():
            signing_key(credentials.private_key)
    tls_context()
    settle_proxies()
    gc.freeze()  # or each job's first collection would copy all of this


def _lanes(settings: Settings) -> list[tuple[Lane, ...]]:
    """Those of each process. Without a model, somebody still has to clear away questions from when there was one."""
    if settings.model:
        return [*_LANES, (Lane.LEARNING, Lane.QUICK), *[(Lane.READING,)] * _QUESTIONS_AT_ONCE]
    return [*_LANES, (Lane.LEARNING, Lane.QUICK, Lane.READING)]


def _stop(children: list[BaseProcess], signals: StopSignals) -> None:
    passed_on = 0
    while running := [child for child in children if child.is_alive()]:
        if passed_on < signals.count:
            passed_on = signals.count
            for child in running:
                child.terminate()
        time.sleep(0.02)


if __name__ == "__main__":
    try:
        main()
    except LockstepError as error:
        sys.exit(f"lockstep: {error}")
