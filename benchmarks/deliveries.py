"""Sends deliveries at a steady rate, from a process of its own: the fake GitHub's threads would hold it up."""

import gc
import multiprocessing
import selectors
import socket
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple
from urllib.parse import urlsplit

PATIENCE_SECONDS = 10  # GitHub's


class Answer(NamedTuple):
    seconds: float  # from when the request was due, so that a stall counts against all that it delays
    late: float  # the part of that which passed before the sender got to it
    accepted: bool


def fire(url, requests, rate):
    """Each request goes on a new connection, as GitHub's do."""
    address = urlsplit(url)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as sender:
        return sender.submit(_send, (address.hostname, address.port), requests, rate).result()


def _send(address, requests, rate):
    gc.disable()
    answers, start = [], time.monotonic()
    with selectors.DefaultSelector() as waiting:

        def collect(timeout):
            for key, _ in waiting.select(timeout):
                (due, late), connection = key.data, key.fileobj
                waiting.unregister(connection)
                with connection:
                    accepted = connection.recv(4096).startswith(b"HTTP/1.1 20")
                answers.append(Answer(time.monotonic() - due, late, accepted))

        for number, request in enumerate(requests):
            due = start + number / rate
            collect(0)
            while (early := due - time.monotonic()) > 0:
                collect(early)
            connection = socket.create_connection(address, PATIENCE_SECONDS)
            connection.sendall(request)
            waiting.register(connection, selectors.EVENT_READ, (due, -early))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while waiting.get_map() and time.monotonic() < deadline:
            collect(0.1)
    return answers + [Answer(PATIENCE_SECONDS, 0, accepted=False)] * (len(requests) - len(answers))
