import base64
import json
import stat

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from ghapp.credentials import Credentials, Registration, registration_path, save_registration
from ghapp.errors import LockstepError
from ghapp.settings import Settings


@pytest.fixture(scope="module")
def pem():
    key = rsa.generate_private_key(65537, 2048)
    github_format = serialization.PrivateFormat.TraditionalOpenSSL
    return key.private_bytes(serialization.Encoding.PEM, github_format, serialization.NoEncryption()).decode()


@pytest.fixture
def read(tmp_path):
    def read(**values):
        values = {"DATA_DIR": tmp_path, **values}
        return Settings.from_environment({f"LOCKSTEP_{name}": str(value) for name, value in values.items()})

    return read


@pytest.fixture
def register(tmp_path, pem):
    host = "https://git.example.com"
    registration = Registration(Credentials("7", pem, "hush"), host, f"{host}/api/v3", f"{host}/github-apps/ours")
    return lambda: save_registration(tmp_path, registration)


def test_nothing_need_be_set_and_empty_means_unset(read):
    settings = read(REDIS_URL="", APP_ID=" ", DEFAULT_MODE="")
    assert (settings.github_url, settings.github_api_url) == ("https://github.com", "https://api.github.com")
    assert (settings.default_mode, settings.mirror_budget) == ("comment", 20 * 10**9)
    assert settings.private_redis and settings.allows("anyone") and not settings.resolve_threads
    assert settings.credentials() is None


@pytest.mark.parametrize(
    ("web", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://git.example.com:8443", "https://git.example.com:8443/api/v3"),
    ],
)
def test_either_github_address_implies_the_other(read, web, api):
    assert read(GITHUB_URL=web.upper() + "/").github_api_url == api
    assert read(GITHUB_API_URL=api + "/").github_url == web


def test_values_are_read_as_people_type_them(read):
    settings = read(ALLOWED_ACCOUNTS="Acme, @octo-cat\r", DEFAULT_MODE="Summary", RESOLVE_THREADS="TRUE")
    assert settings.allows("ACME") and settings.allows("octo-cat") and not settings.allows("octo")
    assert (settings.default_mode, settings.resolve_threads) == ("summary", True)
    sizes = {"500MB": 500_000_000, "1.5 GiB": 1_610_612_736, "2g": 2_000_000_000, "10B": 10}
    assert {text: read(MIRROR_BUDGET=text).mirror_budget for text in sizes} == sizes


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DEFAULT_MODE", "loud"),
        ("MIRROR_BUDGET", "20"),
        ("MIRROR_BUDGET", "1,5GB"),
        ("RESOLVE_THREADS", "maybe"),
        ("LOG_LEVEL", "chatty"),
        ("ALLOWED_ACCOUNTS", "acme/widgets"),
        ("ALLOWED_ACCOUNTS", ","),
        ("GITHUB_URL", "git.example.com"),
        ("GITHUB_URL", "https://me:hunter2@git.example.com"),
        ("GITHUB_API_URL", "https://[broken"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2/x@host"),
    ],
)
def test_a_bad_value_is_named_and_no_password_is_echoed(read, name, value):
    with pytest.raises(LockstepError, match=f"LOCKSTEP_{name} ") as error:
        read(**{name: value})
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "mangle",
    [
        lambda pem: pem.replace("\n", "\\n"),
        lambda pem: f'"{pem}"',
        lambda pem: base64.b64encode(pem.encode()).decode(),
    ],
)
def test_a_key_survives_a_hosting_dashboard(read, pem, mangle):
    settings = read(APP_ID=7, WEBHOOK_SECRET="hush", PRIVATE_KEY=mangle(pem), REDIS_URL="redis://:hush@db")
    assert settings.credentials() == Credentials("7", pem, "hush")
    assert "hush" not in repr(settings) + repr(settings.credentials())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_survives_windows(read, pem, tmp_path, encoding):
    (tmp_path / "key").write_text(pem, encoding=encoding, newline="\r\n")
    key = read(APP_ID=7, WEBHOOK_SECRET="s", PRIVATE_KEY_FILE=tmp_path / "key").credentials().private_key
    assert serialization.load_pem_private_key(key.encode(), None, unsafe_skip_rsa_key_validation=True)
    assert key.split() == pem.split()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"WEBHOOK_SECRET": ""}, "Set LOCKSTEP_WEBHOOK_SECRET too"),
        ({"APP_ID": "my-app"}, "LOCKSTEP_APP_ID must be"),
        ({"PRIVATE_KEY": "SHA256:fingerprint"}, "does not hold a PEM"),
        ({"PRIVATE_KEY": "-----BEGIN PRIVATE KEY----- AAAA -----END PRIVATE KEY-----"}, "lost its line breaks"),
        ({"PRIVATE_KEY_FILE": "key.pem"}, "Unset one"),
        ({"PRIVATE_KEY": "", "PRIVATE_KEY_FILE": "missing.pem"}, "No such file"),
    ],
)
def test_wrong_credentials_never_fall_back_to_saved_ones(read, register, pem, change, message):
    register()
    with pytest.raises(LockstepError, match=message):
        read(**{"APP_ID": 8, "WEBHOOK_SECRET": "s", "PRIVATE_KEY": pem, **change}).credentials()


def test_saved_credentials_are_private_and_work_at_once(read, register, pem, tmp_path):
    settings = read(GITHUB_URL="https://git.example.com")
    assert settings.credentials() is None
    register()
    assert settings.credentials() == Credentials("7", pem, "hush")
    assert stat.S_IMODE(registration_path(tmp_path).stat().st_mode) == 0o600


def test_saved_credentials_go_only_to_their_own_github(read, register):
    started_earlier = read()
    register()
    with pytest.raises(LockstepError, match="Restart this process"):
        started_earlier.credentials()
    assert read().github_api_url == "https://git.example.com/api/v3"
    with pytest.raises(LockstepError, match=r"registered on https://git\.example\.com"):
        read(GITHUB_URL="https://github.com")


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 2}, "newer Lockstep"), ({"webhook_secret": ""}, "damaged")]
)
def test_an_unusable_credentials_file_is_explained(read, register, tmp_path, change, message):
    register()
    path = registration_path(tmp_path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(LockstepError, match=message):
        read()
