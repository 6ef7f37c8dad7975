"""What the App asks of GitHub, as app.yml states it."""

from pathlib import Path
from typing import Any

import yaml

from ghapp.settings import Settings


def load_manifest(settings: Settings) -> dict[str, Any]:
    package = Path(__file__).parent
    in_wheel, in_checkout = package / "app.yml", package.parent / "app.yml"
    manifest: dict[str, Any] = yaml.safe_load((in_wheel if in_wheel.exists() else in_checkout).read_bytes())
    if settings.fix_commits or settings.resolve_threads:
        # GitHub lets an App resolve a review thread only if it may also push.
        manifest["default_permissions"]["contents"] = "write"
    return manifest
