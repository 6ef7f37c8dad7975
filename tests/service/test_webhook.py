"""What the web server accepts, and what it shows."""

import hmac
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from prometheus_client.parser import text_string_to_metric_families

from ghapp.service.queue import DUE
from ghapp.service.tasks import review_pull
from ghapp.web.webhook import MAX_BODY_BYTES
from tests.service.releases import CLIENT, HISTORY, bump, reviewed

PUSH = {"installation": {"id": 1}, "repository": {"id": 2, "full_name": "a/b", "default_branch": "main"}}


def deliver(service, body, event="push", signature=None):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    if signature is None:
        signature = "sha256=" + hmac.digest(service.github.app.webhook_secret.encode(), body, "sha256").hex()
    headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": signature}
    return service.http.post("/webhook", content=body, headers=headers)


@pytest.mark.parametrize("signature", ["", "sha256=" + "0" * 64, "sha1=" + "0" * 40, "sha256=é".encode()])
def test_a_bad_signature_is_refused_loudly(service, signature):
    assert deliver(service, PUSH | {"ref": "refs/heads/main"}, signature=signature).status_code == 401
    assert any("LOCKSTEP_WEBHOOK_SECRET" in each["message"] and each["level"] == "error" for each in service.records())


@pytest.mark.parametrize(
    ("event", "body", "status"),
    [
        ("push", PUSH | {"ref": "refs/heads/main"}, 202),
        ("push", urlencode({"payload": json.dumps(PUSH | {"ref": "refs/heads/main"})}).encode(), 202),
        ("push", PUSH | {"ref": "refs/tags/main"}, 200),
        ("ping", {"zen": "Keep it simple."}, 200),
        ("pull_request", PUSH | {"action": "stacked", "pull_request": {"number": 1}}, 200),
        ("issue_comment", PUSH | {"action": "created", "issue": {"number": 1}, "comment": {"id": 1}}, 200),
        ("merge_group", PUSH | {"action": "checks_requested", "merge_group": {"head_sha": "../x"}}, 400),
        ("push", b"", 400),
        ("push", b"payload=", 400),
        ("push", b'{"ref": "\xff"}', 400),
        pytest.param("push", b'{"x":' + b"[" * 100_000, 400, id="deep"),
    ],
)
def test_a_signed_delivery_is_queued_ignored_or_refused(service, event, body, status):
    assert deliver(service, body, event).status_code == status


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(service):
    assert deliver(service, b" " * (MAX_BODY_BYTES + 1)).status_code == 413
    chunks = (b" " * 2**20 for _ in range(26))
    assert service.http.post("/webhook", content=chunks, headers={"X-Hub-Signature-256": "x"}).status_code == 413


def test_metrics_and_logs_tell_of_a_review(service):
    def sample(name, **labels):
        families = text_string_to_metric_families(service.http.get("/metrics").text)
        samples = (each for family in families for each in family.samples)
        return next((each.value for each in samples if (each.name, each.labels) == (name, labels)), 0)

    def counts():
        return (
            sample("lockstep_findings_total", kind="value", level="comment"),
            sample("lockstep_comments_total"),
            sample("lockstep_task_latency_seconds_count", task="review_pull"),
        )

    repo = service.repo(*HISTORY)
    before = counts()
    pull = reviewed(service, repo, bump(CLIENT))
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [2, 1, 1]
    assert 0 < sample("lockstep_github_requests_remaining", installation=str(repo.installation.id)) < 5000
    assert sample("lockstep_workers", lane="quick") == 3
    [done] = [each for each in service.records() if (each["message"], each.get("task")) == ("Done", "review_pull")]
    delivery = service.github.webhooks.last("pull_request").guid
    assert (done["delivery"], done["repository"], done["pull_request"]) == (delivery, repo.full_name, pull.number)


def test_deliveries_that_arrive_together_are_each_stored_before_their_answer(start_service):
    service = start_service(workers=0)

    def send(number):
        event = PUSH | {"action": "opened", "pull_request": {"number": number}}
        status = deliver(service, event, "pull_request").status_code
        return status, service.redis.zscore(DUE, review_pull(1, 2, number).id) is not None

    with ThreadPoolExecutor(20) as senders:
        assert list(senders.map(send, range(1, 101))) == [(202, True)] * 100
