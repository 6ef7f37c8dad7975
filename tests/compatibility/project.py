"""The repository that the frozen files are about. Its commits must keep their ids, so only add to its end."""

from tests.support.repos import Repo

CODE, DOCS = "server/api.go", "docs/api.md"
TWINS = "billing/client.py", "mail/sender.py"
PINS = "Dockerfile", "ci.yml"
TOOLS = "tools.env", "scripts/install.sh"
RETRY = """\
def send_with_retries(request, attempts):
    for attempt in range(attempts):
        response = transport.send(request)
        if response.status < 500:
            return response
        time.sleep(backoff(attempt))
    raise GaveUp(request)
"""


def write_history(repo: Repo) -> None:
    repo.commit(
        {
            CODE: 'package api\n\nconst APIVersion = "v2.1.3"\n',
            DOCS: "# API\n\nThe current API version is `v2.1.3`.\n",
            "old-client.ts": 'export const API_VERSION = "v2.1.3";\n',
            "cli.py": "def build_parser():\n    parser = ArgumentParser()\n    return parser\n",
            "manual.md": "# Manual\n\n## Options\n\n\n## Support\n",
            "colours.py": '# LINT.IfChange(colours)\nCOLOURS = ["red"]\n# LINT.ThenChange(//palette.css)\n',
            "palette.css": ".red {}\n",
            "limits.py": "MAX_UPLOAD_MB = 250\nTIMEOUT_SECONDS = 30\n",
            "limits.md": "Uploads may be up to 250 MB.\n",
            TWINS[0]: f"import time\n\n\n{RETRY}",
            PINS[0]: "ENV PROTOC_VERSION=25.3.1\n",
            PINS[1]: "env:\n  PROTOC_VERSION: 25.3.1\n",
        }
    )
    repo.commit({TWINS[1]: f"import smtplib\n\n\ndef deliver(letter):\n    queue(letter)\n\n\n{RETRY}"})
    repo.replace("v2.1.3", "v2.1.4", CODE, DOCS, "old-client.ts")
    repo.commit(message="Release v2.1.4 (#412)")
    repo.replace("25.3.1", "25.4.0", *PINS)
    repo.commit(message="Upgrade protoc")
    for line in ('log.warning("retrying %s", request.url)', "request.refresh_credentials()", "response.discard_body()"):
        repo.replace("        time.sleep(", f"        {line}\n        time.sleep(", *TWINS)
        repo.commit()
    for name in ("verbose", "timeout", "retries", "proxy", "colour", "profile"):
        repo.replace("    return parser", f'    parser.add_argument("--{name}")\n    return parser', "cli.py")
        repo.replace("\n## Support", f"- `--{name}`: sets the {name}.\n\n## Support", "manual.md")
        repo.commit(message=f"Add --{name}")


def remove_old_client(repo: Repo) -> None:
    repo.commit({"old-client.ts": None}, "Remove the old client")


def add_tools(repo: Repo) -> None:
    """Since 0.2.0: three values in the same two files, which make a family, and a page that names a file."""
    pins = {"BUF_VERSION": "1.28.1", "HELM_VERSION": "3.13.2", "KUSTOMIZE_VERSION": "5.2.6"}
    repo.commit(
        {
            TOOLS[0]: "".join(f"{name}={version}\n" for name, version in pins.items()),
            TOOLS[1]: "".join(f'export {name}="{version}"\n' for name, version in pins.items()),
            "docs/setup.md": f"# Setup\n\nRun `{TOOLS[1]}` first.\n",
        }
    )
    for name, version in pins.items():
        repo.replace(version, f"{version[:-1]}9", *TOOLS)
        repo.commit(message=f"Raise {name}")
