"""One joint replacement is enough to link places, whatever the sort of value, unless it may be chance."""

import pytest

from tests.support.reviewing import (
    CLIENT,
    DOCS,
    SERVER,
    believing,  # noqa: F401
    cited,
    filled,
    fixes,
    memories,
    only_comment,
    place,
    review,
    teach,
)

SORTS = {
    "version": ('version = "<>"', "Install release <> from the index.", "1.4.2", "1.4.3", "1.5.0"),
    "two-part version": ("go <>", "FROM golang:<>-alpine AS build", "1.21", "1.22", "1.23"),
    "pre-release": ('VERSION = "<>"', "appVersion: <>", "3.0.0-beta.1", "3.0.0-rc.1", "3.0.0"),
    "longer version": ('VERSION = "<>"', "appVersion: <>", "1.9.8", "1.9.9", "1.10.0-rc.1"),
    "port": ("DEFAULT_PORT = <>", "EXPOSE <>", "8080", "8443", "9443"),
    "number": ("MAX_UPLOAD_MB = <>", "max_upload_mb: <>", "100", "250", "500"),
    "date": ('API_DATE = "<>"', "Send the header `Api-Version: <>`.", "2023-10-16", "2024-04-10", "2024-06-20"),
    "commit hash": (
        "  - uses: actions/checkout@<>",
        'CHECKOUT_REVISION = "<>"',
        "8ade135a41bc03ea155e62e844d188df1ea18608",
        "b4ffde65f46336ab88eb53be808477a3936bae11",
        "11bd71901bbe5b1630ceea73d27597364c9af683",
    ),
    "short hash": ("ARG UPSTREAM=<>", 'rev = "<>"', "8ade135", "b4ffde6", "11bd719"),
    "base64 hash": (
        '<script src="app.js" integrity="sha256-<>"></script>',
        "script-src 'sha256-<>';",
        "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=",
        "LPJNul+wow4m6DsqxbninhsWHlwfp0JecwQzYpOLmCQ=",
        "n4bQgYhMfWWaL+qgxVrQFaO/TxsrC4Is0V1sFbDwCgg=",
    ),
    "quoted word": ('QUEUE = "<>"', "const queue = '<>';", "billing-jobs", "invoice-tasks", "payment-work"),
    "url": (
        'ENDPOINT = "<>"',
        "Requests go to <> by default.",
        "https://api.example.com/ingest",
        "https://collector.example.org/events",
        "https://intake.example.net/batch",
    ),
    "host of a url": (
        'ENDPOINT = "https://<>.example.com/events"',
        "curl https://<>.example.com/health",
        "collector",
        "telemetry",
        "gateway",
    ),
    "identifier": ("DEFAULT_CODEC = <>", "codec: <>", "GzipCodec", "BrotliCodec", "ZstdCodec"),
    "image name": ("FROM debian:<>-slim", "    container: debian:<>", "bullseye", "bookworm", "trixie"),
    "v prefix on one side": ('__version__ = "<>"', "git checkout v<>", "0.8.1", "0.9.0", "0.10.0"),
    "inside a url": (
        "TOOL_VERSION := <>",
        "curl -LO https://example.com/releases/v<>/tool_<>_amd64.tar.gz",
        "2.7.0",
        "2.7.1",
        "2.8.0",
    ),
    "ending a sentence": ("<version><></version>", "The latest release is <>.", "4.11.0", "4.12.0", "4.12.1"),
    "in a file name": ("version=<>", "java -jar build/app-<>.jar", "5.0.3", "5.1.0", "5.1.1"),
}


@pytest.mark.parametrize("leader", [0, 1], ids=["first leads", "second leads"])
@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.usefixtures("believing")
def test_one_observation_is_enough(repo, sort, leader):
    *lines, first, second, third = SORTS[sort]
    paths = ["app/settings.txt", "deploy/setup.txt"]
    files = {paths[0]: f"# Settings\n{lines[0]}\n", paths[1]: f"# Deployment\n{lines[1]}\n"}
    teach(repo, files, first, second)
    repo.replace(second, third, paths[leader])

    finding = only_comment(repo)

    assert finding.memory.kind == "value"
    assert (place(finding.changed), place(finding.missed)) == (f"{paths[leader]}:2", f"{paths[1 - leader]}:2")
    assert finding.expected == lines[1 - leader].replace("<>", third)


@pytest.mark.usefixtures("believing")
def test_a_quoted_phrase_is_linked_but_gets_no_fix(repo):
    files = {"app/settings.txt": 'BANNER = "<>"\n', "deploy/setup.txt": 'expect(page).toContain("<>");\n'}
    teach(repo, files, "Welcome to the shop", "Good to see you again")
    repo.replace("Good to see you again", "Hello from the market", "app/settings.txt")
    assert fixes(repo) == {"deploy/setup.txt:1": None}


def test_every_missed_place_is_named_with_its_own_fix(versioned):
    versioned.replace("v2.1.4", "v2.2.0", CLIENT)
    assert fixes(versioned) == {
        f"{SERVER}:3": 'const APIVersion = "v2.2.0"',
        f"{DOCS}:3": "The current API version is `v2.2.0`.",
    }


def test_a_complete_change_gets_no_finding(versioned):
    versioned.replace("v2.1.4", "v2.2.0", CLIENT, SERVER, DOCS)
    assert review(versioned).findings == ()


def test_the_memory_names_the_identifier_and_its_evidence(versioned):
    [memory] = memories(versioned, "value")
    assert cited(memory) == [f"{DOCS}:3", f"{SERVER}:3", f"{CLIENT}:2"]
    assert "apiversion" in memory.subject.lower().replace("_", "")
    assert all(path.rpartition("/")[2] in memory.fact for path in (CLIENT, SERVER, DOCS))
    assert memory.evidence[0].pull == 412


@pytest.mark.usefixtures("believing")
def test_places_in_one_file(repo):
    readme = "# Tool\n\nDownload tool-<>.zip.\n\n## Maven\n\n    <version><></version>\n"
    teach(repo, {"README.md": readme}, "1.4.2", "1.4.3")
    repo.replace("tool-1.4.3", "tool-1.5.0", "README.md")
    assert fixes(repo) == {"README.md:7": "    <version>1.5.0</version>"}


def two_tools(node, python):
    return {
        "Dockerfile": f"FROM example/runtime:node{node}-python{python}\n",
        "package.json": f'{{\n  "engines": {{ "node": "{node}" }}\n}}\n',
        "pyproject.toml": f'[project]\nrequires-python = "=={python}"\n',
    }


@pytest.fixture
def two_values(repo):
    for versions in (("18.17.1", "3.10.4"), ("20.11.0", "3.10.4"), ("20.11.0", "3.11.8")):
        repo.commit(two_tools(*versions))
    return repo


def test_of_two_values_on_a_line_only_the_linked_one_is_fixed(two_values):
    two_values.replace("3.11.8", "3.12.2", "pyproject.toml")
    assert fixes(two_values) == {"Dockerfile:1": "FROM example/runtime:node20.11.0-python3.12.2"}


def test_of_two_values_on_a_line_each_has_its_own_partner(two_values):
    two_values.replace("20.11.0", "22.1.0", "Dockerfile")
    assert fixes(two_values) == {"package.json:2": '  "engines": { "node": "22.1.0" }'}


def test_two_stale_values_on_a_line_get_one_fix(two_values):
    two_values.replace("20.11.0", "22.1.0", "package.json")
    two_values.replace("3.11.8", "3.12.2", "pyproject.toml")
    assert fixes(two_values) == {"Dockerfile:1": "FROM example/runtime:node22.1.0-python3.12.2"}


def test_an_equal_value_on_the_line_that_never_followed_is_left_alone(repo):
    teach(repo, {"VERSION": "<>\n", "README.md": "Current: <> (needs libfoo 1.4.3)\n"}, "1.4.2", "1.4.3")
    repo.write({"VERSION": "1.5.0\n"})
    assert fixes(repo) == {"README.md:1": "Current: 1.5.0 (needs libfoo 1.4.3)"}


def dependencies(**versions):
    return "".join(
        f"<dependency>\n  <artifactId>{name}</artifactId>\n  <version>{version}</version>\n</dependency>\n"
        for name, version in versions.items()
    )


@pytest.fixture
def lookalikes(repo):
    files = {"pom.xml": dependencies(logging="1.4.3", parser="<>", testing="1.4.3"), "README.md": "Uses parser <>.\n"}
    teach(repo, files, "1.4.2", "1.4.3")
    return repo


@pytest.mark.parametrize(
    "names", ["cache logging parser testing", "cache testing logging parser"], ids=["one inserted", "reordered"]
)
def test_the_right_lookalike_is_fixed(lookalikes, names):
    lookalikes.commit({"pom.xml": dependencies(**dict.fromkeys(names.split(), "1.4.3"))})
    lookalikes.replace("1.4.3", "1.5.0", "README.md")
    assert fixes(lookalikes) == {f"pom.xml:{4 * names.split().index('parser') + 3}": "  <version>1.5.0</version>"}


def test_the_right_lookalike_leads(lookalikes):
    lookalikes.write({"pom.xml": dependencies(logging="1.4.3", parser="1.5.0", testing="1.4.3")})
    finding = only_comment(lookalikes)
    assert (place(finding.changed), place(finding.missed), finding.new) == ("pom.xml:7", "README.md:1", "1.5.0")


def test_changing_another_lookalike_is_silent(lookalikes):
    lookalikes.write({"pom.xml": dependencies(logging="1.5.0", parser="1.4.3", testing="1.4.3")})
    assert review(lookalikes).findings == ()


def test_a_removed_line_is_not_mistaken_for_its_lookalike(lookalikes):
    lookalikes.commit({"pom.xml": dependencies(logging="1.4.3", testing="1.4.3")})
    lookalikes.replace("1.4.3", "1.5.0", "README.md")
    assert review(lookalikes).findings == ()


@pytest.mark.parametrize("values", [("2", "3", "4"), ("0", "1", "2"), ("false", "true", "false"), ("5", "10", "20")])
def test_unrelated_lines_that_once_took_a_common_value_are_no_memory(repo, values):
    files = {"client/retry.yml": "retries: <>\n", "ui/table.js": "const stripes = <>;\n"}
    teach(repo, files, *values[:2])
    assert memories(repo, "value") == []
    repo.replace(values[1], values[2], "client/retry.yml")
    assert review(repo).findings == ()


def test_small_numbers_that_keep_moving_together_are_linked(repo):
    files = {"db/schema.py": "SCHEMA_VERSION = <>\n", "android/Store.kt": "const val SCHEMA_VERSION = <>\n"}
    teach(repo, files, "2", "3", "4", "5")
    repo.write(filled({"db/schema.py": files["db/schema.py"]}, "6"))
    assert fixes(repo) == {"android/Store.kt:1": "const val SCHEMA_VERSION = 6"}


def test_different_replacements_in_one_change_are_no_link(repo):
    repo.commit({"api.txt": "flask==2.3.1\n", "web.txt": "react 18.1.0\n"})
    repo.commit({"api.txt": "flask==2.3.2\n", "web.txt": "react 18.2.0\n"})
    repo.replace("2.3.2", "3.0.0", "api.txt")
    assert review(repo).findings == ()
