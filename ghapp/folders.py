"""Where local state lives. Apart from the other settings, so that local commands need not load those."""

import os
from collections.abc import Mapping
from pathlib import Path

import platformdirs


def data_dir(environment: Mapping[str, str] = os.environ) -> Path:
    """It may not exist yet."""
    if configured := environment.get("LOCKSTEP_DATA_DIR", "").strip():
        return Path(configured).expanduser().resolve()
    return platformdirs.user_data_path("lockstep", appauthor=False).resolve()
