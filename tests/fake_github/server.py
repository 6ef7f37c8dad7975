"""The HTTP server: reads a request, applies faults and access rules, and calls its route."""

import contextlib
import json
import re
import socket
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from . import auth, routes, smart_http  # noqa: F401 (importing routes registers them)
from .model import App
from .protocol import API, REPOSITORY, ROUTES, Refusal, Request, Response, error

API_VERSIONS = ("2022-11-28", "2026-03-10")


def _enter_repository(request, arguments, needs):
    github, name, number = request.github, arguments.pop("full_name"), arguments.pop("repository_id")
    if name:
        repo = github.find_repo(name)
    else:
        repo = next((repo for repo in github.repos if repo.id == int(number) and not repo.deleted), None)
    request.repo = repo
    auth.authorize(request.caller, repo, needs)
    if name and name.lower() != repo.full_name.lower():
        moved = re.sub(REPOSITORY, f"/repositories/{repo.id}", request.headers["Target"], count=1)
        raise Refusal(301 if request.method == "GET" else 307, "Moved Permanently", {"Location": github.url + moved})


def _dispatch(request, headers):
    if request.path.startswith("/api/"):
        if request.headers.get("X-GitHub-Api-Version", API_VERSIONS[0]) not in API_VERSIONS:
            raise Refusal(400, "Unsupported 'X-GitHub-Api-Version'")
        request.caller = auth.identify(request)
        auth.spend(request, headers)
    for method, pattern, numbers, needs, handler in ROUTES:
        if method == request.method and (match := pattern.fullmatch(request.path)):
            arguments = {
                name: int(value) if name in numbers else value and unquote(value)
                for name, value in match.groupdict().items()
            }
            if "full_name" in arguments:
                _enter_repository(request, arguments, needs)
            elif needs == "jwt" and not isinstance(request.caller, App):
                raise Refusal(401, "A JSON web token could not be decoded")
            result = handler(request, **arguments)
            return result if isinstance(result, Response) else Response(200, result)
    raise Refusal(404, "Not Found (the fake GitHub has no such route)" if API in request.path else "Not Found")


def respond(request):
    github, headers = request.github, {}
    try:
        response = github.faults.apply(request, after_write=False)
        if response is None:
            if smart_http.PATH.fullmatch(request.path):
                response = smart_http.serve(request)
            else:
                with github.acting(wait=False):
                    response = _dispatch(request, headers)
            response = github.faults.apply(request, after_write=True) or response
    except Refusal as refusal:
        response = refusal.response
    except Exception:
        github.crashes.append(f"{request}\n{traceback.format_exc()}")
        response = error(500, "The fake GitHub failed")
    response.headers = headers | response.headers
    return response


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self.connection)
        with contextlib.suppress(ConnectionError):  # clients get killed on purpose
            super().handle()
        self.server.connections.discard(self.connection)

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            length = int(self.headers.get("Content-Length", 0))
            if len(body := self.rfile.read(length)) < length:
                raise ConnectionResetError
            return body
        chunks = []
        while size := int(self.rfile.readline().strip() or b"0", 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def _serve(self):
        github, url = self.server.github, urlsplit(self.path)
        self.headers["Target"] = self.path
        request = Request(github, self.command, url.path, dict(parse_qsl(url.query)), self.headers, self._body())
        github.requests.append(request)
        response = respond(request)
        request.status = response.status
        if not response.status:
            self.close_connection = True
            return
        body = b"" if response.body is None else response.body
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            response.headers["Content-Type"] = "application/json; charset=utf-8"
        self.send_response_only(response.status)
        standard = {"Date": self.date_time_string(github.now()), "Content-Length": str(len(body))}
        for name, value in (response.headers | standard).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, github):
        super().__init__(("127.0.0.1", 0), Handler)
        self.github = github
        self.connections = set()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
