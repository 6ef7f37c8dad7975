"""What in a history speaks for a link between values, and what against."""

import pytest

from tests.support.repos import version_files
from tests.support.reviewing import (
    CLIENT,
    DOCS,
    SERVER,
    append,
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

PACKAGE = {"package.json": '{\n  "name": "server",\n  "version": "<>"\n}\n'}
CONSTANT = {"server.js": "'use strict'\n\nconst VERSION = '<>'\n"}
BOTH = {**PACKAGE, **CONSTANT}


def bump(repo, files, value):
    repo.write(filled(files, value))


def test_lines_born_with_a_distinctive_value(repo):
    repo.commit({"README.md": "# Tool\n"})
    files = {"Dockerfile": "ARG PROTOC_VERSION=<>\n", ".github/workflows/ci.yml": "env:\n  PROTOC_VERSION: <>\n"}
    teach(repo, files, "25.3.1")
    repo.replace("25.3.1", "26.0.2", "Dockerfile")
    assert fixes(repo) == {".github/workflows/ci.yml:2": "  PROTOC_VERSION: 26.0.2"}


@pytest.mark.parametrize(("value", "following"), [("1", "2"), ("100", "200"), ("1.0.0", "1.1.0")])
def test_unrelated_lines_born_with_a_common_value(repo, value, following):
    repo.commit({"README.md": "# Tool\n"})
    teach(repo, {"requirements.txt": "leftpad==<>\n", "ui/theme.yml": "schema: <>\n"}, value)
    repo.replace(value, following, "requirements.txt")
    assert fixes(repo) == {}


def test_a_place_that_caught_up_is_linked(repo):
    repo.commit(filled(PACKAGE, "4.1.0"))
    repo.commit(filled(CONSTANT, "4.1.0"))
    teach(repo, PACKAGE, "4.2.0")
    repo.commit({"README.md": "# Server\n"})
    teach(repo, CONSTANT, "4.2.0")
    bump(repo, PACKAGE, "4.3.0")
    assert fixes(repo) == {"server.js:3": "const VERSION = '4.3.0'"}


def test_unrelated_lines_that_pass_through_the_same_versions_are_not_linked(repo):
    flask, react = {"api/requirements.txt": "flask==<>\n"}, {"web/tools.txt": "prettier <>\n"}
    for files, version in ((flask, "2.0.0"), (react, "2.0.5"), (flask, "2.1.0"), (react, "2.1.0")):
        teach(repo, files, version)
    bump(repo, flask, "2.2.0")
    assert fixes(repo) == {}


def test_a_break_that_was_soon_repaired_keeps_the_link(repo):
    teach(repo, BOTH, "4.1.0", "4.2.0")
    teach(repo, PACKAGE, "4.3.0")
    teach(repo, CONSTANT, "4.3.0")
    bump(repo, PACKAGE, "4.4.0")
    finding = only_comment(repo)
    assert (place(finding.missed), finding.expected) == ("server.js:3", "const VERSION = '4.4.0'")
    assert finding.memory.record.repaired == 1


def test_a_place_that_routinely_lags_gets_no_comment(repo):
    root, nested = {"go.mod": "require example.com/kit v<>\n"}, {"tests/go.mod": "require example.com/kit v<>\n"}
    teach(repo, {**root, **nested}, "0.1.0", "0.2.0")
    for minor in (3, 6, 9):
        teach(repo, root, f"0.{minor}.0", f"0.{minor + 1}.0", f"0.{minor + 2}.0")
        teach(repo, nested, f"0.{minor + 2}.0")
    bump(repo, root, "0.12.0")
    assert fixes(repo) == {}


def test_docs_that_skip_development_versions_are_asked_only_for_releases(repo):
    build, readme = {"gradle.properties": "version=<>\n"}, {"README.md": "implementation 'org.example:kit:<>'\n"}
    for minor in (1, 2, 3):
        teach(repo, {**build, **readme}, f"2.{minor}.0")
        if minor < 3:
            teach(repo, build, f"2.{minor + 1}.0-SNAPSHOT")
    bump(repo, build, "2.4.0-SNAPSHOT")
    assert fixes(repo) == {}


def test_a_merged_branch_is_one_change(repo):
    teach(repo, BOTH, "4.1.0")
    repo.branch("release")
    teach(repo, PACKAGE, "4.2.0")
    teach(repo, CONSTANT, "4.2.0")
    repo.switch("main")
    repo.git("merge", "--no-ff", "release", "-m", "Merge pull request #77 from team/release")
    [memory] = memories(repo, "value")
    assert (memory.record.held, memory.record.repaired, memory.evidence[0].pull) == (1, 0, 77)


def test_the_change_under_review_teaches_nothing(repo):
    repo.commit({"a.txt": "tool 4.1\n", "b.txt": "tool 4.1\n"})
    repo.branch("topic")
    repo.commit({"a.txt": "tool 4.2\n", "b.txt": "tool 4.2\n"})
    repo.write({"a.txt": "tool 4.3\n"})
    assert review(repo).findings == ()
    assert memories(repo, "value") == []


def test_a_longer_record_gives_more_confidence(repo):
    teach(repo, BOTH, "4.1.0", "4.2.0")
    bump(repo, PACKAGE, "5.0.0")
    first = only_comment(repo)
    teach(repo, BOTH, "4.3.0", "4.4.0", "4.5.0")
    bump(repo, PACKAGE, "5.0.0")
    later = only_comment(repo)
    assert later.memory.id == first.memory.id
    assert later.confidence > first.confidence


def packages(*names):
    return {f"packages/{name}/package.json": f'{{\n  "name": "{name}",\n  "version": "<>"\n}}\n' for name in names}


def test_packages_born_with_one_version_are_not_linked(repo):
    repo.commit({"README.md": "# Packages\n"})
    teach(repo, packages("router", "logger"), "0.1.0")
    bump(repo, packages("router"), "0.2.0")
    assert fixes(repo) == {}


def test_packages_with_their_own_releases_that_once_coincided_are_not_linked(repo):
    teach(repo, packages("router"), "1.0.0", "1.1.0", "1.2.0")
    teach(repo, packages("logger"), "0.9.0", "1.1.5", "1.2.0")
    teach(repo, packages("router", "logger"), "1.2.1")
    bump(repo, packages("router"), "1.3.0")
    assert fixes(repo) == {}


@pytest.mark.parametrize("new", ["0.0.0", "2.0.0.rc.2"], ids=["a placeholder", "another spelling"])
def test_what_is_no_new_version_is_not_asked_of_the_other_place(repo, new):
    teach(repo, {"a.py": 'VERSION = "<>"\n', "b.toml": 'version = "<>"\n'}, "1.9.0", "2.0.0-rc.1", "2.0.0-rc.2")
    repo.replace("2.0.0-rc.2", new, "b.toml")
    assert fixes(repo) == {}


def test_packages_that_are_always_released_together_are_linked(repo):
    teach(repo, packages("router", "logger"), "1.0.0", "1.1.0", "1.2.0", "1.2.1")
    bump(repo, packages("router"), "1.3.0")
    assert fixes(repo) == {"packages/logger/package.json:3": '  "version": "1.3.0"'}


def test_a_package_is_linked_to_its_own_readme_and_not_to_its_neighbour(repo):
    def chart(name):
        return {
            f"charts/{name}/Chart.yaml": f"name: {name}\nversion: <>\n",
            f"charts/{name}/README.md": f"helm install {name} --version <>\n",
        }

    teach(repo, chart("proxy"), "1.1.0", "1.2.0")
    teach(repo, chart("cache"), "1.1.7", "1.2.0")
    teach(repo, {**chart("proxy"), **chart("cache")}, "1.2.1")
    repo.replace("1.2.1", "1.3.0", "charts/proxy/Chart.yaml")
    assert fixes(repo) == {"charts/proxy/README.md:1": "helm install proxy --version 1.3.0"}
    repo.replace("1.2.1", "1.3.0", "charts/proxy/README.md")
    assert fixes(repo) == {}


MODULES = {f"src/module_{n}.py": f"# Licence text, edition <>\nNAME = 'module {n}'\n" for n in range(150)}


def test_a_sweeping_change_teaches_nothing(repo):
    teach(repo, MODULES, "3.1.4", "3.2.0")
    assert memories(repo, "value") == []


def test_a_sweeping_change_is_reviewed(versioned):
    teach(versioned, MODULES, "first")
    bump(versioned, MODULES, "second")
    versioned.replace("v2.1.4", "v2.2.0", CLIENT)
    verdict = review(versioned)
    assert sorted(finding.missed.path for finding in verdict.comments) == [DOCS, SERVER]
    assert not verdict.notices


def test_a_link_outlives_a_sweeping_change_that_kept_it(versioned):
    versioned.commit({**filled(MODULES, "first"), **version_files("v2.1.5")})
    versioned.replace("v2.1.5", "v2.2.0", CLIENT, DOCS)
    assert fixes(versioned) == {f"{SERVER}:3": 'const APIVersion = "v2.2.0"'}


def test_a_revert_teaches_nothing(repo):
    repo.commit(filled(PACKAGE, "4.1.0"))
    repo.commit({"tools.txt": "linter 4.1.0\n"})
    repo.commit({**filled(PACKAGE, "4.0.3"), "tools.txt": "linter 4.0.3\n"}, 'Revert "Update everything"')
    assert memories(repo, "value") == []


def test_a_revert_triggers_nothing(versioned):
    versioned.replace("v2.1.4", "v2.2.0", CLIENT)
    versioned.commit(message="Bump the client")
    versioned.branch("topic")
    versioned.git("revert", "--no-edit", "HEAD")
    assert review(versioned).findings == ()


def test_a_link_outlives_a_reverted_release(versioned):
    versioned.commit(version_files("v3.0.0"), "Release v3.0.0")
    versioned.git("revert", "--no-edit", "HEAD")
    versioned.replace("v2.1.4", "v2.2.0", CLIENT, DOCS)
    assert fixes(versioned) == {f"{SERVER}:3": 'const APIVersion = "v2.2.0"'}


def test_formatting_teaches_nothing(repo):
    repo.commit({"a.js": "if (x) {\n  load('engine-4.1.7')\n}\n"})
    repo.commit({"b.js": "if (y) {\n  store('engine-4.1.7')\n}\n"})
    repo.commit({"a.js": 'if (x) {\n\tload("engine-4.1.7");\n}\n', "b.js": 'if (y) {\n\tstore("engine-4.1.7");\n}\n'})
    assert [memory.fact for kind in ("value", "mirror", "companion") for memory in memories(repo, kind)] == []


def test_formatting_triggers_nothing_and_loses_nothing(repo):
    teach(repo, BOTH, "4.1.0", "4.2.0")
    repo.write({"server.js": '"use strict";\n\nconst VERSION = "4.2.0";\n'})
    assert review(repo).findings == ()
    repo.commit(message="Run the formatter")
    bump(repo, PACKAGE, "4.3.0")
    assert fixes(repo) == {"server.js:3": 'const VERSION = "4.3.0";'}


@pytest.mark.parametrize("path", ["Chart.yaml", "zone/Chart.yaml"])
@pytest.mark.usefixtures("believing")
def test_a_further_place_joins_and_the_id_stays(versioned, path):
    [before] = memories(versioned, "value")
    versioned.commit({path: "appVersion: v2.1.4\n"})
    versioned.commit({**version_files("v2.1.5"), path: "appVersion: v2.1.5\n"})
    [after] = memories(versioned, "value")
    assert (after.id, cited(after)) == (before.id, sorted([*cited(before), f"{path}:1"]))
    versioned.replace("v2.1.5", "v2.2.0", CLIENT, SERVER, DOCS)
    assert fixes(versioned) == {f"{path}:1": "appVersion: v2.2.0"}


@pytest.mark.parametrize("path", [CLIENT, SERVER, DOCS])
def test_the_id_outlives_any_one_place(versioned, path):
    [before] = memories(versioned, "value")
    versioned.commit({path: None})
    [after] = memories(versioned, "value")
    assert (after.id, len(after.citations)) == (before.id, 2)


def test_several_memories_at_one_place_make_one_finding(repo):
    """The twin line is a value, a copy and a habitual companion all at once."""
    job = "steps:\n  - uses: setup-node\n    with:\n      node-version: <>\n  - run: npm ci\n  - run: npm test\n"
    files = {"ci/linux.yml": job, "ci/macos.yml": job}
    teach(repo, files, "16.1.0", "16.2.0", "18.0.1", "18.3.0", "20.1.0", "20.2.0")
    for command in ("npm run lint", "npm run build", "npm audit"):
        for path in files:
            append(repo, path, f"  - run: {command}\n")
        repo.commit()
    repo.replace("20.2.0", "22.0.1", "ci/linux.yml")
    assert [(place(f.missed), f.level, f.expected) for f in review(repo).findings] == [
        ("ci/macos.yml:4", "comment", "      node-version: 22.0.1")
    ]


def test_calling_a_change_a_revert_does_not_get_it_past_a_failing_check(versioned):
    versioned.commit({".github/lockstep.yml": "fail_check: true\n"})
    versioned.branch("topic")
    versioned.replace("v2.1.4", "v2.2.0", CLIENT, DOCS)
    versioned.commit(message='Revert "Nothing"')
    assert fixes(versioned) == {f"{SERVER}:3": 'const APIVersion = "v2.2.0"'}


def test_a_lock_file_that_is_always_late_is_still_asked_for(repo):
    manifest = {"Cargo.toml": '[package]\nname = "walker"\nversion = "<>"\n'}
    lock = {"Cargo.lock": '[[package]]\nname = "walker"\nversion = "<>"\n'}
    teach(repo, {**manifest, **lock}, "0.1.1")
    for version in ("0.1.2", "0.1.3", "0.1.4"):
        teach(repo, manifest, version)
        teach(repo, lock, version)
    bump(repo, manifest, "0.1.5")
    assert fixes(repo) == {"Cargo.lock:3": None}


def test_line_numbers_in_translations_are_not_values(repo):
    teach(repo, {f"po/{code}.po": '#: builtin/apply.c:<>\nmsgid "failed"\n' for code in ("de", "fr")}, "4519", "4527")
    assert memories(repo, "value") == []


def test_a_version_is_followed_beside_its_checksum(repo):
    def pinned(version, letter):
        return {
            "go.mod": f"module app\n\nrequire example.com/router v{version}\n",
            "go.sum": f"example.com/router v{version} h1:{letter * 40}x9Q=\n",
        }

    repo.commit(pinned("1.4.0", "K"))
    repo.commit(pinned("1.5.0", "M"))
    repo.replace("1.5.0", "1.6.0", "go.mod")
    assert fixes(repo) == {"go.sum:1": None}


@pytest.mark.parametrize(("tail", "fix"), [("", "click==8.2.0"), (" --hash=sha256:none", None)])
def test_compiled_pins_get_a_fix_unless_they_carry_hashes(repo, tail, fix):
    header = "# This file is autogenerated by pip-compile\n"
    teach(repo, {"dev.in": "click==<>\n", "dev.txt": f"{header}click==<>{tail}\n"}, "8.1.6", "8.1.7")
    repo.replace("8.1.7", "8.2.0", "dev.in")
    assert fixes(repo) == {"dev.txt:2": fix}


@pytest.mark.parametrize(
    ("other", "fixed"),
    [
        (
            '<link href="https://old.example/ui/<>/ui.css" id="theme">',
            '<link href="https://new.example/npm/ui@5.1.3/ui.css" id="theme">',
        ),
        ("Styled with ui <>.", None),
    ],
)
@pytest.mark.usefixtures("believing")
def test_a_version_that_went_with_its_url_is_fixed_with_the_url_or_not_at_all(repo, other, fixed):
    page = {"a.html": '<link href="https://old.example/ui/<>/ui.css">\n'}
    teach(repo, {**page, "b.html": other + "\n"}, "4.3.0", "4.3.1")
    repo.replace("old.example/ui/4.3.1", "new.example/npm/ui@5.1.3", "a.html")
    [finding] = review(repo).findings
    assert (finding.expected, finding.level) == (fixed, "comment")


def test_a_version_and_its_hash_are_named_apart(repo):
    for version, commit in (("4.1.0", "a1" * 20), ("4.2.0", "b2" * 20)):
        repo.commit(dict.fromkeys(("ci.yml", "release.yml"), f"- uses: actions/cache@{commit} # v{version}\n"))
    assert sorted(memory.subject for memory in memories(repo, "value")) == [
        "The hash of actions/cache in ci.yml",
        "actions/cache in ci.yml",
    ]


def test_a_bundle_is_rebuilt_rather_than_edited(repo):
    teach(repo, {**PACKAGE, "dist/server.cjs": "const VERSION = '<>'\n"}, "4.1.0", "4.2.0")
    bump(repo, PACKAGE, "4.3.0")
    assert fixes(repo) == {"dist/server.cjs:1": None}
