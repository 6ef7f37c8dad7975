"""The page of an installed repository. GitHub says what the visitor may do, as it does for the memory API."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException, Request

from ghapp.render.links import Links
from ghapp.service import tasks
from ghapp.service.queue import TaskQueue
from ghapp.service.repositories import Repositories
from ghapp.web.memory.access import admit
from ghapp.web.memory.handling import wait_for_disk
from ghapp.web.page.routes import page_router
from ghapp.web.page.sessions import Session
from ghapp.web.page.sign_in import sign_in_first
from ghapp.web.page.visit import Code, Visit


@contextmanager
def _visit(request: Request, writes: bool) -> Iterator[Visit]:
    settings, redis, session = request.app.state.settings, request.app.state.redis, Session(request)
    if not (token := session.token()):
        raise sign_in_first(request)
    address, names = request.client.host if request.client else "", request.path_params
    try:
        access = admit(settings, redis, token, address, names["owner"], names["repo"])
    except HTTPException as error:
        if error.status_code == 401:
            session.end()
            raise HTTPException(401, "GitHub has ended your sign-in. Reload this page to sign in again.") from None
        if error.status_code == 404:
            reason = "There is no such repository, you cannot read it, or Lockstep is not installed on it."
            raise HTTPException(404, reason) from None
        raise
    store, name, can_write = access.store(), access.repo.full_name, access.repo.permissions.push
    if writes:
        if not can_write:
            raise HTTPException(403, f"Changing memories needs write access to {name}.")
        access.require_writer()

    def code() -> Code:
        branch = access.branch(access.github())
        return Code(branch, branch.object_id)

    links = Links(f"{settings.github_url}/{name}")
    yield Visit(name, f"/repos/{name}", store, code, access.login, session.form_token, can_write, links)
    if writes:
        wait_for_disk(redis)
        # That brings a restored memory up to date, and the default branch's check with it.
        if installation := Repositories(redis, settings.github_url).installation_of(access.repo.id):
            TaskQueue(redis).submit(tasks.learn_history(installation, access.repo.id))


router = page_router("/repos/{owner}/{repo}", _visit)
