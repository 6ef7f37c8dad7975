"""Runs the commands of docs/operations.md, as written there."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from ghapp.settings import private_redis_socket
from tests.service.releases import CLIENT, HARMLESS, HISTORY, SERVER, bump, reviewed

DOC = Path(__file__).parents[2] / "docs/operations.md"
CLI = shutil.which("redis-cli") or shutil.which("valkey-cli")


@pytest.mark.skipif(not CLI, reason="needs redis-cli or valkey-cli")
def test_a_restored_backup_has_its_memories_and_repeats_no_later_comment(start_service, tmp_path):
    backup, restore = re.findall(r"```sh\n(.*?)```", DOC.read_text().partition("## Backup and restore")[2], re.DOTALL)
    service = start_service()

    def run(commands):
        commands = commands.replace('"$DATA/redis/redis.sock"', str(private_redis_socket(service.data_dir)))
        environment = os.environ | {"DATA": str(service.data_dir)}
        subprocess.run(["sh", "-ec", commands.replace("redis-cli", CLI)], cwd=tmp_path, env=environment, check=True)

    repo = service.repo(*HISTORY)
    note = {"subject": "Routes", "fact": "Routes live in one package.", "citations": [f"{SERVER}:1"]}
    service.api("PUT", f"/memory/v0/{repo.full_name}", "writer", json=note).raise_for_status()
    service.settle()
    service.redis.config_set("repl-diskless-sync-delay", 0)
    run(backup)
    pull = reviewed(service, repo, bump(CLIENT))
    service.stop()
    shutil.rmtree(service.data_dir / "mirrors")
    run(restore)
    service.start()

    pull.push(HARMLESS)
    service.settle()
    assert (pull.check.conclusion, len(pull.app_comments)) == ("neutral", 1)
    assert note["fact"] in service.api("GET", f"/memory/v0/{repo.full_name}/recent", "reader").text
