"""The page of an installed repository. GitHub says what the visitor may do, as it does for the memory API."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException, Request

from ghapp.github.errors import GitHubError, Refused
from ghapp.render.links import Links
from ghapp.service.keys import HostKeys
from ghapp.service.repositories import Repositories
from ghapp.settings import ACCOUNT_NAME
from ghapp.store.drift import load_drift, obstacle
from ghapp.web.memory.access import ACCESS_SECONDS, Access, admit, installation_on
from ghapp.web.messages import Message, Step
from ghapp.web.page.sessions import Session
from ghapp.web.page.sign_in import INSTALL, REPOSITORIES, signed_in
from ghapp.web.page.visit import Code, Visit

log = logging.getLogger(__name__)

_SUSPENDED = (
    "Lockstep's installation is suspended, so it learns and reviews nothing. "
    "An owner can unsuspend it under “GitHub Apps” in the account's settings."
)


def ways_back(request: Request) -> list[Step]:
    if inside := re.match(r"(/repos/[\w.-]+/[\w.-]+)/?", request.url.path):
        return [Step("All memories", inside[1]), REPOSITORIES]
    return [REPOSITORIES]


@contextmanager
def open_visit(request: Request, writes: bool) -> Iterator[Visit]:
    with signed_in(request) as session:
        access = _admitted(request, session)
        settings, redis, repo = access.settings, access.redis, access.repo
        repositories, is_suspended = Repositories(redis, settings.github_url), _is_suspended(access)
        if not settings.allows(repo.owner):
            raise Message(404, access.why_not_enabled, REPOSITORIES, title="This account is not served")
        if not (access.enabled or is_suspended):
            raise Message(404, access.why_not_enabled, INSTALL, REPOSITORIES, title="Lockstep is not installed here")
        if writes:
            if not access.may_write:
                raise Message(403, f"Changing memories needs write access to {repo.full_name}.", session.sign_out())
            access.require_writer()
        store = repositories.store(repo.id)

        def code() -> Code:
            branch = access.branch(access.github())
            return Code(branch, branch.object_id)

        visit = Visit(
            repo.full_name,
            f"/repos/{repo.full_name}",
            store,
            code,
            access.login,
            session.form_token,
            access.may_write,
            Links(f"{settings.github_url}/{repo.full_name}"),
            _SUSPENDED if is_suspended else obstacle(store),
        )
        yield visit
        if writes:
            access.wait_for_disk()
        # A worker brings a restored memory up to date, and what is out of step, and the default branch's check.
        if writes or (store.checkpoint() and not visit.obstacle and not load_drift(store).commit):
            access.read_the_branch_again()


def _admitted(request: Request, session: Session) -> Access:
    state, owner, name = request.app.state, request.path_params["owner"], request.path_params["repo"]
    try:
        return admit(state.settings, state.redis, session.token(), session.name, owner, name)
    except HTTPException as error:
        if error.status_code == 401:
            raise Refused(error.detail, 401) from None
        if error.status_code != 404:
            raise
    steps = [REPOSITORIES, INSTALL, session.sign_out()]
    if ACCOUNT_NAME.fullmatch(owner):
        steps.append(Step(f"Single sign-on for {owner}", f"{state.settings.github_url}/orgs/{owner}/sso"))
    reasons = (
        "Either there is no such repository, you cannot read it, or Lockstep is suspended or not installed there. "
        "If its organisation uses SAML, go through its single sign-on, and then sign out and in again here."
    )
    raise Message(404, reasons, *steps, title="You cannot see this repository")


def _is_suspended(access: Access) -> bool:
    """The workers hear nothing from a suspended installation, so GitHub is asked."""
    key = HostKeys(access.settings.github_url).suspended(access.repo.id)
    if (known := access.redis.get(key)) is None:
        try:
            installation = installation_on(access.settings, access.repo)
        except (GitHubError, HTTPException) as error:  # the memories can be shown all the same
            log.warning("Could not ask whether the installation is suspended: %s", error)
            installation = None
        known = b"1" if installation and installation.suspended_at else b""
        access.redis.set(key, known, ex=ACCESS_SECONDS)
    return bool(known)
