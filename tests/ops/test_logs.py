import io
import json
import logging

import pytest

from ghapp.logs import JsonFormatter, log_context, redact


@pytest.fixture
def output():
    return io.StringIO()


@pytest.fixture
def log(output):
    handler = logging.StreamHandler(output)
    handler.setFormatter(JsonFormatter())
    logger = logging.Logger("test")
    logger.addHandler(handler)
    return logger


def test_context_nests_and_ends(log, output):
    with log_context(delivery="d1", repository="acme/widgets"):
        with log_context(pull_request=4, repository=None):
            log.info("two\nlines \x1b[31m\udcff", extra={"findings": 2})
        log.info("outer")
    log.warning("alone")
    inner, outer, alone = map(json.loads, output.getvalue().splitlines())
    assert inner.items() >= {"delivery": "d1", "repository": "acme/widgets", "pull_request": 4, "findings": 2}.items()
    assert inner["message"] == "two\nlines \x1b[31m\udcff"
    assert "pull_request" not in outer
    assert alone.keys() == {"time", "level", "logger", "message"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("with ghs_12_eyJhb.eyJ-c_d.sig now", "with [redacted] now"),
        ("github_pat_11AAAAAA_bbbb", "[redacted]"),
        ("jwt eyJhbGci.eyJpYXQ.c2ln", "jwt [redacted]"),
        ("{'Authorization': 'Basic eDp5=='}", "{'Authorization': 'Basic [redacted]'}"),
        ("redis://:p@ss@db:6379/0", "redis://:[redacted]@db:6379/0"),
        ("/setup?token=abc&x=1", "/setup?token=[redacted]&x=1"),
        ("POST /app-manifests/abc/conversions", "POST /app-manifests/[redacted]/conversions"),
        ("key -----BEGIN RSA PRIVATE KEY-----\nMIIcut off", "key [redacted]"),
        ("http://127.0.0.1:8000/acme/widgets@9fceb02", "http://127.0.0.1:8000/acme/widgets@9fceb02"),
    ],
)
def test_redact(text, expected):
    assert redact(text) == expected


def test_secrets_are_removed_from_fields_and_tracebacks(log, output):
    try:
        raise ValueError("https://x-access-token:hunter2@github.com")
    except ValueError:
        log.exception("failed", extra={"app": {"webhook_secret": "hunter2"}, "urls": ["redis://:hunter2@db"]})
    assert "hunter2" not in output.getvalue()
    assert "ValueError: https://x-access-token:[redacted]@" in json.loads(output.getvalue())["exception"]
