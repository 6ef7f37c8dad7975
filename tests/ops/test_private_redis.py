import stat

import pytest
from redis import Redis

from ghapp.errors import LockstepError
from ghapp.ops.private_redis import PrivateRedis
from ghapp.settings import Settings, private_redis_socket


@pytest.mark.parametrize("name", ['a "b" #?%é', "long" * 40], ids=["odd path", "long path"])
def test_an_acknowledged_write_survives_kill_9(tmp_path, name):
    settings = Settings.from_environment({"LOCKSTEP_DATA_DIR": str(tmp_path / name)})
    with PrivateRedis(settings.data_dir) as server, Redis.from_url(settings.redis_url) as client:
        assert client.config_get("appendfsync") | client.config_get("port") == {"appendfsync": "always", "port": "0"}
        assert stat.S_IMODE(private_redis_socket(settings.data_dir).parent.stat().st_mode) == 0o700
        client.set("memory", "kept")
        server.process.kill()
        server.process.wait()
        server.start()
        assert Redis.from_url(settings.redis_url).get("memory") == b"kept"


def test_a_data_folder_has_one_server_at_a_time(tmp_path):
    with PrivateRedis(tmp_path) as first:
        with pytest.raises(LockstepError, match="Another `lockstep serve`"):
            PrivateRedis(tmp_path).start()
        assert Redis.from_url(first.url).set("memory", "kept")
    with PrivateRedis(tmp_path) as second:
        assert Redis.from_url(second.url).get("memory") == b"kept"


def test_a_server_that_outlived_its_owner_is_replaced(tmp_path):
    with PrivateRedis(tmp_path) as orphan:
        Redis.from_url(orphan.url).set("memory", "kept")
        orphan._lock.release()  # as the owner's death would
        with PrivateRedis(tmp_path) as successor:
            assert orphan.process.wait(10) == 0
            assert Redis.from_url(successor.url).get("memory") == b"kept"


def test_damaged_data_is_reported_and_left_alone(tmp_path):
    with PrivateRedis(tmp_path) as server:
        Redis.from_url(server.url).set("memory", "kept")
    journal = max((tmp_path / "redis").rglob("*.aof"))
    damaged = b"garbage" + journal.read_bytes()
    journal.write_bytes(damaged)
    with pytest.raises(LockstepError, match=r"(?s)did not start.*check-aof"):
        PrivateRedis(tmp_path).start()
    assert journal.read_bytes() == damaged


@pytest.mark.parametrize("variable", ["LANG", "LC_ALL"])
def test_it_starts_under_a_locale_that_is_not_installed(tmp_path, monkeypatch, variable):
    monkeypatch.delenv("LC_ALL", raising=False)
    monkeypatch.setenv(variable, "xx_XX.UTF-8")
    with PrivateRedis(tmp_path) as server:
        assert Redis.from_url(server.url).ping()


def test_a_missing_program_names_the_fix(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    with pytest.raises(LockstepError, match="LOCKSTEP_REDIS_URL"):
        PrivateRedis(tmp_path).start()
