"""Check runs, suites and annotations."""

from urllib.parse import quote

from .accounts import app, timestamp
from .commits import simple_commit


def _pulls(repo, sha):
    """Pull requests from forks are never listed."""
    where = {"repo": {"id": repo.id, "url": repo.api_url, "name": repo.name}}
    return [
        {
            "id": pull.id,
            "number": pull.number,
            "url": f"{repo.api_url}/pulls/{pull.number}",
            "head": {"ref": pull.branch, "sha": pull.head, **where},
            "base": {"ref": pull.base, "sha": pull.base_sha, **where},
        }
        for pull in repo.pulls.values()
        if (pull.head, pull.head_repo, pull.state) == (sha, repo, "open")
    ]


def _suite(repo, run):
    return {
        "id": run.suite_id,
        "node_id": f"CS_{run.suite_id}",
        "url": f"{repo.api_url}/check-suites/{run.suite_id}",
        "head_sha": run.head_sha,
        "head_branch": next((name for name, sha in repo.branches.items() if sha == run.head_sha), None),
        "status": run.status,
        "conclusion": run.conclusion,
        "before": None,
        "after": run.head_sha,
        "pull_requests": _pulls(repo, run.head_sha),
        "app": app(repo.github),
        **dict.fromkeys(("created_at", "updated_at"), timestamp(run.created_at)),
    }


def check_suite(repo, run):
    suite = _suite(repo, run)
    runs = {"latest_check_runs_count": 1, "check_runs_url": f"{suite['url']}/check-runs"}
    return suite | runs | {"head_commit": simple_commit(repo, run.head_sha)}


def check_run(repo, run):
    url = f"{repo.api_url}/check-runs/{run.id}"
    annotations = {"annotations_count": len(run.annotations), "annotations_url": f"{url}/annotations"}
    return {
        "id": run.id,
        "node_id": f"CR_{run.id}",
        "name": run.name,
        "head_sha": run.head_sha,
        "external_id": run.external_id,
        "url": url,
        "html_url": f"{repo.html_url}/runs/{run.id}",
        "details_url": run.details_url or repo.github.url,
        "status": run.status,
        "conclusion": run.conclusion,
        "started_at": timestamp(run.created_at),
        "completed_at": timestamp(run.completed_at),
        "output": {"title": run.title, "summary": run.summary, "text": run.text, **annotations},
        "check_suite": _suite(repo, run),
        "app": app(repo.github),
        "pull_requests": _pulls(repo, run.head_sha),
    }


def annotation(repo, run, fields):
    absent = dict.fromkeys(("start_column", "end_column", "title", "raw_details"))
    return absent | fields | {"blob_href": f"{repo.html_url}/blob/{run.head_sha}/{quote(fields['path'])}"}
