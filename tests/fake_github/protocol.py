"""Requests, responses and the table of routes."""

import json
import re
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

API = "/api/v3"
REPOSITORY = r"(?:/repos/(?P<full_name>[^/]+/[^/]+)|/repositories/(?P<repository_id>\d+))"
ROUTES = []


@dataclass
class Response:
    status: int
    body: Any = None  # bytes, or what becomes JSON
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **details):
    body = {"message": message, **details, "documentation_url": "https://docs.github.com/rest", "status": str(status)}
    return Response(status, body, headers or {})


class Refusal(Exception):
    def __init__(self, status, message, headers=None, **details):
        super().__init__(message)
        self.response = error(status, message, headers, **details)


def require(condition, problem):
    if not condition:
        raise Refusal(422, "Unprocessable Entity", errors=[problem])


def found(thing):
    if thing is None:
        raise Refusal(404, "Not Found")
    return thing


def by_id(records, wanted):
    return found(next((record for record in records if record.id == wanted), None))


@dataclass(eq=False)
class Request:
    """A request on its way through the server, and afterwards its entry in the log."""

    github: Any = field(repr=False)
    method: str
    path: str
    query: dict
    headers: Any = field(repr=False)
    body: bytes = field(repr=False)
    time: float = field(default_factory=time.time, repr=False)
    caller: Any = field(default=None, repr=False)  # the App, an InstallationToken, a User or None
    repo: Any = None
    status: int | None = None
    faulted: bool = False

    def matches(self, method, path):
        return method in (None, self.method) and re.search(path, self.path) is not None

    def json(self):
        try:
            fields = json.loads(self.body or b"{}")
        except ValueError:
            raise Refusal(400, "Problems parsing JSON") from None
        require(isinstance(fields, dict | None), "The body must be an object")
        return fields or {}

    def number(self, name, default):
        value = self.query.get(name, "")
        return int(value) if value.isdecimal() and int(value) else default

    @property
    def page_size(self):
        return min(self.number("per_page", 30), 100)

    def link(self, relation, **query):
        path = re.sub(REPOSITORY, f"/repositories/{self.repo.id}", self.path, count=1) if self.repo else self.path
        return f'<{self.github.url}{path}?{urlencode(self.query | query)}>; rel="{relation}"'

    def page(self, items, shape, key=None):
        """One page of a list, bare or as `key` beside the total."""
        size, number = self.page_size, self.number("page", 1)
        last = -(-len(items) // size)
        pages = {"prev": number - 1, "first": 1} if number > 1 else {}
        pages |= {"next": number + 1, "last": last} if number < last else {}
        links = ", ".join(self.link(relation, page=page) for relation, page in pages.items())
        shown = [shape(item) for item in items[(number - 1) * size : number * size]]
        return Response(
            200, {"total_count": len(items), key: shown} if key else shown, {"Link": links} if links else {}
        )


def route(method, pattern, needs=None, prefix=API):
    """Register a handler. `{name}` matches a number, `{name:text}` a path segment and `{name:path}` several.

    `needs` is "jwt", or for a route under REPOSITORY the permission, such as "checks:write".
    """
    kinds = {"": r"\d+", ":text": "[^/]+", ":path": ".+"}
    expression = re.sub(r"\{(\w+)(:\w+|)\}", lambda part: f"(?P<{part[1]}>{kinds[part[2]]})", pattern)
    numbers = re.findall(r"\{(\w+)\}", pattern)

    def register(handler):
        ROUTES.append((method, re.compile(prefix + expression), numbers, needs, handler))
        return handler

    return register


def repo_route(method, pattern, needs):
    return route(method, pattern, needs, prefix=API + REPOSITORY)
