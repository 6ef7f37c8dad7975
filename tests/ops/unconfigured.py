"""Helpers for a server that has no App yet."""

import html
import re
from urllib.parse import urljoin

import httpx

NO_CREDENTIALS = dict.fromkeys(("LOCKSTEP_APP_ID", "LOCKSTEP_WEBHOOK_SECRET", "LOCKSTEP_PRIVATE_KEY_FILE"))
PUBLIC_ADDRESS = "https://lockstep.example"


def setup_link(service):
    return re.findall(r"http://\S+/setup\?token=\S+", service.log)[-1]


def form_of(page):
    """The action of the page's form, and the values it would send."""
    fields = re.findall(r'<input [^>]*?name="(\w+)" value="([^"]*)"', page.text)
    action = re.search(r'<form method="post" action="([^"]*)"', page.text)[1]
    return urljoin(str(page.url), html.unescape(action)), {name: html.unescape(value) for name, value in fields}


def visit_github(confirmation):
    """Confirms on the fake GitHub, and returns where that sends the browser."""
    with httpx.Client(trust_env=False) as browser:
        page = confirmation
        for _ in range(2):
            action, fields = form_of(page)
            page = browser.post(action, data=fields)
    return page.headers["location"]
