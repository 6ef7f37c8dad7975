"""Signed webhook deliveries, sent in order by one thread and recorded. Nothing is ever retried by itself."""

import contextlib
import hashlib
import hmac
import http.client
import json
import queue
import threading
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from .model import Record

DEADLINE_SECONDS = 10
LOOPBACK = ("127.0.0.1", "localhost")
UNSUBSCRIBABLE = ("installation", "installation_repositories", "ping")
CHECK_EVENTS = ("check_run", "check_suite")
EVENT_PERMISSIONS = {
    "check_run": "checks",
    "check_suite": "checks",
    "installation_target": "metadata",
    "issue_comment": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "pull_request_review": "pull_requests",
    "pull_request_review_comment": "pull_requests",
    "pull_request_review_thread": "pull_requests",
    "push": "contents",
    "repository": "metadata",
}


@dataclass(eq=False)
class Delivery(Record):
    """One attempt. `status_code` is None until it was made, and 0 if nobody answered."""

    event: str
    payload: dict = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    redelivery: bool = False
    status_code: int | None = None
    duration: float = 0.0

    @property
    def action(self):
        return self.payload.get("action")

    @property
    def ok(self):
        return 200 <= (self.status_code or 0) < 300


class Webhooks:
    def __init__(self, github):
        self.github = github
        self.deliveries = []
        self.tunnels = {}  # a public origin, such as "https://lockstep.example", to the loopback one behind it
        self._held = None
        self._outbox = queue.Queue()
        threading.Thread(target=self._send_all, daemon=True).start()

    def emit(self, event, payload, installation=None):
        app = self.github.app
        if event not in UNSUBSCRIBABLE:
            granted = (installation or app).permissions.get(EVENT_PERMISSIONS[event])
            if not granted or not (event in app.events or (event in CHECK_EVENTS and granted == "write")):
                return
        delivery = Delivery(event, payload)
        if self._held is None:
            self._outbox.put(delivery)
        else:
            self._held.append(delivery)

    @contextlib.contextmanager
    def held(self):
        """Collect deliveries in a list that may be reordered, added to or emptied. What it holds at the end is sent."""
        self._held = held = []
        try:
            yield held
        finally:
            with self.github.lock:
                self._held = None
        self.send(*held)

    def send(self, *deliveries, wait=True):
        """Deliver, or deliver again with the same GUID."""
        for delivery in deliveries:
            self._outbox.put(delivery)
        if wait:
            self.wait()

    def last(self, event, action=None):
        return next(each for each in reversed(self.deliveries) if each.event == event and action in (None, each.action))

    def undelivered(self):
        """The deliveries of which no attempt has succeeded."""
        attempts = list(self.deliveries)
        received = {attempt.guid for attempt in attempts if attempt.ok}
        return list({attempt.guid: attempt for attempt in attempts if attempt.guid not in received}.values())

    @property
    def idle(self):
        return not self._outbox.unfinished_tasks

    def wait(self):
        self._outbox.join()

    def close(self):
        self._outbox.put(None)

    def _send_all(self):
        while delivery := self._outbox.get():
            try:
                if delivery.status_code is not None:
                    delivery = Delivery(delivery.event, delivery.payload, delivery.guid, redelivery=True)
                delivery.created_at = time.time()
                delivery.status_code = self._post(delivery)
                delivery.duration = time.time() - delivery.created_at
                self.deliveries.append(delivery)
            finally:
                self._outbox.task_done()
        self._outbox.task_done()

    def _post(self, delivery):
        app = self.github.app
        address = app.webhook_url or ""
        for public, local in self.tunnels.items():
            address = address.replace(public, local, 1)
        url = urlsplit(address)
        if url.hostname not in LOOPBACK:
            return 0
        text = json.dumps(delivery.payload, ensure_ascii=False)
        as_form = app.content_type == "form"
        body = (urlencode({"payload": text}) if as_form else text).encode()
        headers = {
            "Content-Type": "application/x-www-form-urlencoded" if as_form else "application/json",
            "User-Agent": "GitHub-Hookshot/fake",
            "X-GitHub-Event": delivery.event,
            "X-GitHub-Delivery": delivery.guid,
            "X-GitHub-Hook-Installation-Target-ID": str(app.id),
        }
        if app.webhook_secret:
            digest = hmac.new(app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
            headers["X-Hub-Signature-256"] = f"sha256={digest}"
        with contextlib.closing(http.client.HTTPConnection(url.hostname, url.port, DEADLINE_SECONDS)) as connection:
            try:
                connection.request("POST", url.path, body, headers)
                response = connection.getresponse()
                response.read()
            except (OSError, http.client.HTTPException):
                return 0
            return response.status
