"""Check runs and their limits."""

import re

from .. import shapes
from ..model import CheckRun, next_id
from ..protocol import Response, by_id, repo_route, require
from .repos import commit_of

MAX_OUTPUT_BYTES = 65_535
MAX_ANNOTATIONS = 50
MAX_ANNOTATION_BYTES = 64 * 1024
MAX_ANNOTATION_TITLE = 255
MAX_ACTIONS = 3
ACTION_LENGTHS = {"label": 20, "description": 40, "identifier": 20}
STATUSES = ("queued", "in_progress", "completed")
CONCLUSIONS = ("success", "neutral", "skipped", "failure", "cancelled", "timed_out", "action_required")


def _size(text):
    return len((text or "").encode(errors="surrogatepass"))


def _validate_annotation(fields):
    for name in ("path", "start_line", "end_line", "annotation_level", "message"):
        require(fields.get(name), f"An annotation needs {name}")
    require(fields["annotation_level"] in ("notice", "warning", "failure"), "annotation_level is not valid")
    require(1 <= fields["start_line"] <= fields["end_line"], "end_line must not precede start_line")
    has_columns = "start_column" in fields or "end_column" in fields
    require(not has_columns or fields["start_line"] == fields["end_line"], "Columns need a single line")
    require(len(fields.get("title") or "") <= MAX_ANNOTATION_TITLE, "An annotation's title is too long")
    for name in ("message", "raw_details"):
        require(_size(fields.get(name)) <= MAX_ANNOTATION_BYTES, f"An annotation's {name} is too long")


def _validate(run, fields):
    status, conclusion = fields.get("status"), fields.get("conclusion")
    require(status in (None, *STATUSES), "status is not valid")
    require(conclusion in (None, *CONCLUSIONS), "conclusion is not valid")
    require(conclusion or run.conclusion or not (status == "completed" or fields.get("completed_at")), "No conclusion")
    require(conclusion or not run.conclusion or status in (None, "completed"), "A completed check run cannot reopen")
    actions = fields.get("actions") or []
    require(len(actions) <= MAX_ACTIONS, f"No more than {MAX_ACTIONS} actions are allowed")
    for action in actions:
        for name, limit in ACTION_LENGTHS.items():
            require(0 < len(action.get(name, "")) <= limit, f"An action's {name} takes 1 to {limit} characters")
    if "output" in fields:
        output = fields["output"] or {}
        require(output.get("title") and output.get("summary") is not None, "output needs title and summary")
        for name in ("summary", "text"):
            require(_size(output.get(name)) <= MAX_OUTPUT_BYTES, f"{name} exceeds a maximum bytesize of 65535")
        annotations = output.get("annotations") or []
        require(len(annotations) <= MAX_ANNOTATIONS, f"No more than {MAX_ANNOTATIONS} annotations are allowed")
        for annotation in annotations:
            _validate_annotation(annotation)


def _apply(request, run, fields):
    _validate(run, fields)
    for name in ("name", "status", "conclusion", "external_id", "details_url", "actions"):
        if fields.get(name) is not None:
            setattr(run, name, fields[name])
    if output := fields.get("output"):
        run.title, run.summary, run.text = output["title"], output["summary"], output.get("text", run.text)
        run.annotations += output.get("annotations") or []
    if fields.get("conclusion"):
        run.status, run.completed_at = "completed", request.github.now()


def _announce(request, run, action):
    request.repo.emit(
        "check_run", request.github.bot.login, action=action, check_run=shapes.check_run(request.repo, run)
    )


@repo_route("POST", "/check-runs", "checks:write")
def create_run(request):
    repo, fields = request.repo, request.json()
    require(fields.get("name"), "name wasn't supplied")
    require(re.fullmatch("[0-9a-f]{40}", fields.get("head_sha", "")), "head_sha must be a full SHA")
    sha = commit_of(repo, fields["head_sha"])
    run = CheckRun(fields["name"], sha, next((run.suite_id for run in repo.checks(sha)), None) or next_id())
    _apply(request, run, fields)
    repo.check_runs.append(run)
    _announce(request, run, "created")
    if run.conclusion:
        _announce(request, run, "completed")
    return Response(201, shapes.check_run(repo, run))


@repo_route("PATCH", "/check-runs/{number}", "checks:write")
def update_run(request, number):
    run, fields = by_id(request.repo.check_runs, number), request.json()
    _apply(request, run, fields)
    if fields.get("conclusion"):
        _announce(request, run, "completed")
    return shapes.check_run(request.repo, run)


@repo_route("GET", "/check-runs/{number}", "checks:read")
def get_run(request, number):
    return shapes.check_run(request.repo, by_id(request.repo.check_runs, number))


@repo_route("GET", "/check-runs/{number}/annotations", "checks:read")
def list_annotations(request, number):
    run = by_id(request.repo.check_runs, number)
    return request.page(run.annotations, lambda fields: shapes.annotation(request.repo, run, fields))


@repo_route("POST", "/check-runs/{number}/rerequest", "checks:write")
def rerequest_run(request, number):
    run = by_id(request.repo.check_runs, number)
    require(run.status == "completed", "This check run is not rerequestable")
    request.repo.rerequest(run, by=request.github.bot.login)
    return Response(201, {})


@repo_route("GET", "/commits/{ref:path}/check-runs", "checks:read")
def list_runs(request, ref):
    """Newest first; without `filter=all`, only the newest of each name."""
    repo, query = request.repo, request.query
    runs = repo.checks(commit_of(repo, ref))
    if query.get("filter") != "all":
        runs = list({run.name: run for run in runs}.values())
    runs = [
        run
        for run in reversed(runs)
        if query.get("check_name") in (None, run.name)
        and query.get("status") in (None, run.status)
        and query.get("app_id") in (None, str(request.github.app.id))
    ]
    return request.page(runs, lambda run: shapes.check_run(repo, run), "check_runs")
