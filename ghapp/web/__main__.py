"""The web process of `lockstep serve`. Its argument is the descriptor of a listening socket."""

import gc
import os
import socket
import sys

import uvicorn

from ghapp.logs import configure_logging
from ghapp.ops.serve import SETUP_TOKEN_VARIABLE
from ghapp.settings import Settings
from ghapp.web.app import create_app


def main() -> None:
    settings = Settings.from_environment()
    configure_logging(settings.log_level)
    config = uvicorn.Config(
        create_app(settings, os.environ.pop(SETUP_TOKEN_VARIABLE, None)),
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=10,
    )
    gc.freeze()  # or each full collection would walk all that was imported, while deliveries wait
    uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(sys.argv[1]))])


if __name__ == "__main__":
    main()
