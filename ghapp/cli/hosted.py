"""The operator's import. It writes to the App's Redis, so it can keep what the API lets no caller claim."""

import re

from redis import Redis, RedisError

from ghapp.errors import LockstepError
from ghapp.exchange.importing import Imported, import_entries
from ghapp.exchange.lines import read_lines
from ghapp.github.api import Api
from ghapp.github.app import App
from ghapp.github.models import Repo
from ghapp.memory.model import Memory
from ghapp.ops.preflight import check_settings
from ghapp.service import tasks
from ghapp.service.queue import TaskQueue
from ghapp.service.repositories import Repositories
from ghapp.settings import ACCOUNT_NAME, Settings

_CONNECT_SECONDS = 5
_WRITE_SECONDS = 300


def import_whole(raw: bytes, full_name: str) -> Imported:
    if not re.fullmatch(rf"{ACCOUNT_NAME.pattern}/(?!\.\.?$)[\w.-]+", full_name, re.ASCII):
        raise LockstepError("--into takes a repository's name on GitHub, such as acme/app.")
    entries = read_lines(raw, _refuse_bare)
    settings = Settings.from_environment()
    check_settings(settings)
    repository = _repository_id(settings, full_name)
    try:
        with Redis.from_url(
            settings.redis_url, socket_connect_timeout=_CONNECT_SECONDS, socket_timeout=_WRITE_SECONDS
        ) as redis:
            repositories = Repositories(redis, settings.github_url)
            if not (installation := repositories.installation_of(repository)):
                raise LockstepError(
                    f"the server does not serve {full_name} yet. Run `lockstep doctor`, and try again once it passes."
                )
            imported = import_entries(repositories.store(repository), entries)
            # That checks the new memories against the default branch, without waiting for a push.
            TaskQueue(redis).submit(tasks.learn_history(installation, repository))
    except RedisError as error:
        raise LockstepError(
            f"cannot use the App's Redis: {error} Run `lockstep doctor`, then this again: repeating it is harmless."
        ) from None
    return imported


def _refuse_bare(*_: object) -> Memory:
    raise LockstepError("--into takes only unedited lines of an export. Import this one with --server.")


def _repository_id(settings: Settings, full_name: str) -> int:
    if not (credentials := settings.credentials()):
        raise LockstepError(
            "--into is for the App's operator, and its credentials are not here. "
            "Run this with the environment of `lockstep serve`, or use --server URL."
        )
    with App(settings.github_api_url, credentials) as app:
        token = app.mint_token(app.installation_of(full_name).id).token
    return Api(settings.github_api_url, token).get(f"/repos/{full_name}", Repo).id
