"""Where the right edit is not certain, the finding stands without a fix. Each case has a twin that keeps its fix."""

import pytest

from tests.support.reviewing import applied, believing, move, review, teach  # noqa: F401

pytestmark = pytest.mark.usefixtures("believing")
MODULE = "def read(path):\n    return open(path).read()\n"


def finding_in(repo, path):
    return next(each for each in review(repo).findings if each.missed.path == path)


@pytest.mark.parametrize(("folder", "is_fixed"), [("shop-sample-plugin/tests", False), ("shop-plugin/tests", True)])
def test_an_example_may_import_a_released_version(repo, folder, is_fixed):
    repo.commit({"shop/rows.py": MODULE, f"{folder}/use.py": "from shop.rows import read\n"})
    move(repo, "shop/rows.py", "shop/table.py")
    assert bool(finding_in(repo, f"{folder}/use.py").edit) == is_fixed


@pytest.mark.parametrize(("page", "is_fixed"), [("lib/browser/page.md", False), ("lib/page.md", True)])
def test_a_path_that_fits_only_from_a_folder_in_between(repo, page, is_fixed):
    repo.commit({"lib/rows.py": MODULE, page: "Load [it](rows.py).\n"})
    move(repo, "lib/rows.py", "lib/table.py")
    assert bool(finding_in(repo, page).edit) == is_fixed


@pytest.mark.parametrize(("body", "is_fixed"), [("What it measured.", False), ("What it found.", True)])
def test_a_section_that_got_another_text_too_is_another_section(repo, body, is_fixed):
    repo.commit({"a.md": "# A\n\n## Results\n\nWhat it found.\n", "b.md": "See [this](a.md#results).\n"})
    repo.write({"a.md": f"# A\n\n## Figures\n\n{body}\n"})
    assert bool(finding_in(repo, "b.md").edit) == is_fixed


@pytest.mark.parametrize(
    ("path", "text", "beside", "new", "is_fixed"),
    [
        ("Dockerfile", "RUN install <>\n", {}, "3.13.0", True),
        ("Dockerfile", "RUN install <>\n", {}, "3.9.0", False),
        ("Dockerfile", "RUN install 3.8.9\nRUN install <>\n", {}, "3.13.0", False),
        ("pyproject.toml", 'dev = ["ruff==<>"]\n', {}, "3.13.0", True),
        ("pyproject.toml", 'dev = ["ruff==<>"]\n', {"uv.lock": "version = 1\n"}, "3.13.0", False),
    ],
    ids=["raised", "lowered", "one of a list", "a pin", "a pin with a lock file"],
)
def test_a_version_that_only_a_person_can_change(repo, path, text, beside, new, is_fixed):
    teach(repo, {"tools.yml": "ruff: <>\n", path: text} | beside, "3.10.1", "3.11.1", "3.12.1")
    repo.replace("3.12.1", new, "tools.yml")
    assert bool(finding_in(repo, path).edit) == is_fixed


@pytest.mark.parametrize(("other", "is_fixed"), [("7.0.13", False), ("6.2.1", True)])
def test_a_page_may_mean_another_line_that_still_has_the_value(repo, other, is_fixed):
    files = {"values.yaml": f"cache: <>\nreplica_set: {other}\n", "README.md": "It runs `<>`.\n"}
    teach(repo, files, "7.0.11", "7.0.12", "7.0.13")
    repo.replace("cache: 7.0.13", "cache: 7.0.15", "values.yaml")
    assert bool(finding_in(repo, "README.md").edit) == is_fixed


@pytest.mark.parametrize("is_in_order", [True, False])
def test_an_entry_goes_where_its_source_has_it_or_nowhere(repo, is_in_order):
    def code(names):
        return "ORDER = [\n" + "".join(f'    "{name}",\n' for name in names) + "]\n"

    def page(names):
        return "".join(f"- `{name}`\n" for name in names)

    names = ["user_name", "host_name", "work_dir", "git_branch", "exit_code"]
    repo.commit({"order.py": code(names), "README.md": page(names if is_in_order else names[::-1])})
    names.insert(2, "shell_level")
    repo.write({"order.py": code(names)})
    finding = finding_in(repo, "README.md")
    assert (finding.edit and applied(repo, finding)) == (page(names) if is_in_order else None)


@pytest.mark.parametrize(("label", "is_fixed"), [("`rows.py`", False), ("the reader", True), ("`lib/rows.py`", True)])
def test_a_label_that_would_still_show_the_old_name(repo, label, is_fixed):
    repo.commit({"lib/rows.py": MODULE, "README.md": f"See [{label}](lib/rows.py).\n"})
    move(repo, "lib/rows.py", "lib/table.py")
    assert bool(finding_in(repo, "README.md").edit) == is_fixed


@pytest.mark.parametrize(("new", "is_fixed"), [("main/data/rows.py", False), ("test/data/table.py", True)])
def test_a_name_that_only_mentions_a_file_does_not_become_a_path(repo, new, is_fixed):
    repo.commit({"test/data/rows.py": MODULE, "test/data/NOTICE": "Note that rows.py is compiled.\n"})
    move(repo, "test/data/rows.py", new)
    assert bool(finding_in(repo, "test/data/NOTICE").edit) == is_fixed


@pytest.mark.parametrize(
    ("line", "fixed"),
    [("- [Results](#results)", "- [All `figures`](#all-figures)"), ("See [it](#results).", "See [it](#all-figures).")],
)
def test_an_entry_in_a_table_of_contents_takes_the_new_title_too(repo, line, fixed):
    repo.commit({"a.md": f"# A\n\n{line}\n\n## Results\n\nWhat it found.\n"})
    repo.replace("## Results", "## All `figures`", "a.md")
    assert finding_in(repo, "a.md").expected == fixed


@pytest.mark.parametrize(("gone", "is_named"), [("runtime.txt", False), ("runtime.py", True)])
def test_an_import_can_only_mean_code(repo, gone, is_named):
    repo.commit({gone: MODULE, "use.py": "import runtime\n"})
    repo.git("rm", gone)
    assert [each.missed.path for each in review(repo).findings] == (["use.py"] if is_named else [])


@pytest.mark.parametrize("text", ["Load `test/<>.js` first.\n", "```sh\nrun --file test/<>.js\n```\n"])
@pytest.mark.parametrize(("name", "is_fixed"), [("setup", False), ("seed-shelves", True)])
def test_a_manual_may_mean_its_readers_own_file(repo, text, name, is_fixed):
    repo.commit({f"test/{name}.js": MODULE, "guide.md": text.replace("<>", name)})
    move(repo, f"test/{name}.js", f"spec/{name}.js")
    assert bool(finding_in(repo, "guide.md").edit) == is_fixed


@pytest.mark.parametrize(("anchor", "is_fixed"), [("shells", False), ("install", True)])
def test_a_link_whose_section_did_not_move_with_its_page(repo, anchor, is_fixed):
    page = "## Install\n\n" + "".join(f"Take step number {step} with care.\n" for step in range(9))
    repo.commit({"a.md": f"{page}\n## Shells\n", "b.md": f"See [this](a.md#{anchor}).\n"})
    move(repo, "a.md", "c.md")
    repo.write({"c.md": page})
    assert bool(finding_in(repo, "b.md").edit) == is_fixed
