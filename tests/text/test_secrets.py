import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghapp.logs import redact
from ghapp.text.secrets import credential_in, without_credentials

FORMS = [
    'DB_PASSWORD: str = "{}"',
    'password: Optional[str] = "{}"',
    'const API_SECRET: &str = "{}";',
    "DB_PASS={}",
    "export PGPASSWORD='{}'",
    "Server=db;Uid=sa;Pwd={};Encrypt=true",
    "AccountName=acme;AccountKey={};EndpointSuffix=core.windows.net",
    "  secret_key_base: {}",
    "define('DB_PASSWORD', '{}');",
    'os.getenv("DB_PASSWORD", "{}")',
    'process.env.DB_PASSWORD || "{}"',
    '<add key="ApiKey" value="{}" />',
    "<password>{}</password>",
    'config["apiToken"] = "{}"',
    '"client_secret": "{}",',
    "POSTGRES_PASSWORD: ${{DB_PASSWORD:-{}}}",
    "postgres://app:{}@db/app",
]


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_credentials_are_found_and_taken_out(form):
    for secret in ("q7Rk29xLm4Tz81", "Xk9$mP2vL8qR", "h7%Gq2x!bW", "s3cr3t.Pa55.w0rd", "9f8e7d6c5b4a39281706"):
        line = form.format(secret)
        assert without_credentials(line) == form.format("[withheld]")
        assert not credential_in(without_credentials(line))
        assert secret not in redact(line)


@pytest.mark.parametrize(
    "line",
    [
        "STRIPE = 'whsec_" + "a1B2" * 8 + "'",
        'DB_PASSWORD = "correcthorsebattery"',
        'password = "hunter2"',
        'DB_PASSWORD = "$uper$ecret9"',
        "DB_PASSWORD=abc123.def456",
        "AccountKey=" + "Zm9v+/Qm" * 10 + "==",
        "- name: DB_PASSWORD\n  value: q7Rk29xLm4Tz81",
        "q7Rk29xLm4Tz81AB" * 4,
    ],
)
def test_so_are_these(line):
    assert credential_in(line)


@pytest.mark.parametrize(
    "line",
    [
        'DB_PASSWORD: str = os.environ["DB_PASSWORD"]',
        "password = settings.db2.password",
        "password: $db_password",
        "DB_PASS=$DB_PASS_2",
        "DB_PASS=%DB_PASS%",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        'password = "%(password)s"',
        'RESET_PASSWORD = "reset_password"',
        '"password": "Mot-de-passe",',
        'fields = ("password", "username")',
        '"jsonwebtoken": "^9.0.2-beta1",',
        'secret = "/run/secrets/db2"',
        '"authToken": "360messenger API key",',
        "bypass = sha256sum",
        "let token = self.tokens[0].clone();",
        "token: TokenKind::Utf8String,",
        "private_key: Ed25519PrivateKey",
        'token = "https://auth.test/oauth2/v4"',
        "sha256 = " + "a1" * 32,
    ],
)
def test_talk_about_credentials_is_left_alone(line):
    assert without_credentials(line) == line


@given(st.lists(st.sampled_from(["DB_PASS", "token", "=", '"', " ", ":", "a1B2c3D4", "://", "@", "\n", "ghp_", "$"])))
def test_text_without_a_credential_is_unchanged(parts):
    text = "".join(parts)
    assert (without_credentials(text) == text) is (credential_in(text) is None)
