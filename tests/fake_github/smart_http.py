"""Fetching over git's smart HTTP protocol, served by `git http-backend`. Pushing is refused."""

import re
import subprocess
from urllib.parse import urlencode

from . import auth
from .git import environment
from .protocol import Refusal, Response

PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack|/git-receive-pack)")
CHALLENGE = {"WWW-Authenticate": 'Basic realm="GitHub"'}


def _admit(request, name, action):
    request.repo = repo = request.github.find_repo(name)
    if request.headers.get("Authorization", "basic").split()[0].lower() != "basic":
        raise Refusal(401, "Git takes the token as a password", CHALLENGE)
    request.caller = auth.identify(request)
    if request.caller is None and (repo is None or repo.private):
        raise Refusal(401, "Authentication required", CHALLENGE)
    auth.authorize(request.caller, repo, "contents:read")
    if "git-upload-pack" not in (request.query.get("service"), action[1:]):
        raise Refusal(403, "Only fetching is served")
    if action == "/info/refs":
        repo.before_fetch()
    return repo


def serve(request):
    name, action = PATH.fullmatch(request.path).groups()
    with request.github.lock:
        repo = _admit(request, name, action)
    variables = environment(
        GIT_PROJECT_ROOT=str(repo.git.path.parent),
        GIT_HTTP_EXPORT_ALL="1",
        PATH_INFO=f"/{repo.git.path.name}{action}",
        REQUEST_METHOD=request.method,
        QUERY_STRING=urlencode(request.query),
        CONTENT_TYPE=request.headers.get("Content-Type", ""),
        CONTENT_LENGTH=str(len(request.body)),
        HTTP_CONTENT_ENCODING=request.headers.get("Content-Encoding", ""),
        GIT_PROTOCOL=request.headers.get("Git-Protocol", ""),
    )
    output = subprocess.run(["git", "http-backend"], input=request.body, capture_output=True, env=variables).stdout
    head, _, body = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Response(int(headers.pop("Status", "200").split()[0]), body, headers)
