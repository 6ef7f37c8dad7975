"""The page of one clone. It has no sign-in, so its address holds a secret that other users of the machine lack."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fastapi import FastAPI, Request

from ghapp.config.model import Config, ConfigError
from ghapp.engine.config import read_config
from ghapp.engine.learn import Progress
from ghapp.engine.overview import survey_drift
from ghapp.engine.workspace import Workspace
from ghapp.store.drift import load_drift
from ghapp.web.messages import Message, Step, explain_errors
from ghapp.web.page import views
from ghapp.web.page.visit import Code, Visit

_LOOPBACK_NAMES = ("127.0.0.1", "localhost")
_WRONG_ADDRESS = "Open the whole address that `lockstep browse` printed. Each start prints a new one."


class Clone:
    def __init__(self, path: Path, person: str) -> None:
        self._path, self._person = path, person
        # It is not put in a cookie, which the browser would send to every other port of this machine too.
        self.secret = secrets.token_hex(16)
        self._catching_up = threading.Lock()

    def catch_up(self, workspace: Workspace, progress: Progress | None = None) -> str:
        """Returns the mistake in the configuration, if there is one."""
        repository, store, mistake = workspace.repository, workspace.store, ""
        with self._catching_up:
            try:
                tip = workspace.learn(progress=progress).commit
            except ConfigError as error:
                return f"{error} Until that is mended, nothing is learned."
            try:
                config = read_config(repository.tree(tip))
            except ConfigError as error:
                config, mistake = Config(), f"{error} Until the default branch mends that, this page ignores the file."
            if load_drift(store).commit != tip:
                survey_drift(repository, store, tip, config)
        return mistake

    @contextmanager
    def visit(self, request: Request, writes: bool) -> Iterator[Visit]:
        self._admit(request)
        with Workspace(self._path) as workspace:
            mistake, repository = self.catch_up(workspace), workspace.repository

            def code() -> Code:
                checkout, learned = workspace.checkout(), workspace.store.checkpoint()
                return Code(checkout, renamed=repository.renames(learned.commit, checkout.object_id) if learned else {})

            name = (repository.work_tree or self._path).name.removesuffix(".git")
            yield Visit(name, f"/{self.secret}", workspace.store, code, self._person, self.secret, obstacle=mistake)

    def app(self) -> FastAPI:
        app = FastAPI(openapi_url=None)
        app.state.open_visit = self.visit
        app.include_router(views.router, prefix="/{secret}")
        app.get("/")(self._admit)
        explain_errors(app, lambda request: [Step("All memories", f"/{self.secret}")] if self._knows(request) else [])
        return app

    def _knows(self, request: Request) -> bool:
        given = request.scope["path"].removeprefix("/").partition("/")[0]
        return secrets.compare_digest(given.encode(), self.secret.encode())

    def _admit(self, request: Request) -> None:
        # A site can point its own name at 127.0.0.1, and would then be allowed to read the answers.
        if not self._knows(request) or request.headers.get("host", "").partition(":")[0].lower() not in _LOOPBACK_NAMES:
            raise Message(403, _WRONG_ADDRESS, title="The page needs its link")
        is_foreign = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if is_foreign and (request.method != "GET" or request.headers.get("sec-fetch-dest") != "document"):
            raise Message(403, "Other sites may link to this page, and nothing more.")
