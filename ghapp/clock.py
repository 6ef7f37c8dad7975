"""The time by which memories age."""

import os
import time
from pathlib import Path


def now() -> int:
    """Seconds since the epoch. Tests set it, for several processes at once, through a file that holds the number."""
    if path := os.environ.get("LOCKSTEP_CLOCK_FILE"):
        return int(Path(path).read_text())
    return int(time.time())
