"""A place that lists an entry's siblings must gain the entry."""

import json

import pytest

from ghapp.engine.workspace import Workspace
from tests.support.reviewing import append, applied, believing, memories, missed_files, only_comment, place, review  # noqa: F401

FLAGS = ["dry-run", "max-depth", "no-color", "line-width", "sort-key", "tab-stop", "word-wrap", "show-all"]
KEYS = ["cart.title", "cart.empty", "menu.home", "menu.help", "login.button", "login.failed"]


def camel(flag):
    first, *rest = flag.split("-")
    return first + "".join(map(str.capitalize, rest))


def parser(flags):
    return "def build(parser):\n" + "".join(f'    parser.add_argument("--{flag}")\n' for flag in flags)


def manual(flags):
    return "# Options\n\n" + "".join(f"| `--{flag}` | Sets the {flag[:2]}. |\n" for flag in flags)


def catalogue(keys, language="en"):
    return json.dumps({key: f"{key[-4:]} ({language})" for key in keys}, indent=2) + "\n"


LISTINGS = {
    "docs/options.md": (manual, "sticky-query"),
    "sift.1": (
        lambda flags: "".join(".TP\n.B \\-\\-" + f.replace("-", "\\-") + "\nAn option.\n" for f in flags),
        "sticky-query",
    ),
    "docs/environment.md": (
        lambda flags: "".join(f"- `APP_{f.upper().replace('-', '_')}`: {f[:2]}\n" for f in flags),
        "APP_STICKY_QUERY",
    ),
    "types/options.d.ts": (
        lambda flags: "interface Options {\n" + "".join(f"  {camel(f)}?: {f[:2]};\n" for f in flags) + "}\n",
        "stickyQuery",
    ),
}


@pytest.mark.parametrize("path", LISTINGS)
def test_a_new_option_is_missed_as_each_format_spells_it(repo, path):
    write, spelled = LISTINGS[path]
    repo.commit({"cli.py": parser(FLAGS), path: write(FLAGS)})
    repo.write({"cli.py": parser([*FLAGS, "sticky-query"])})
    finding = only_comment(repo)
    assert (finding.missed.path, finding.new, finding.edit) == (path, spelled, None)
    assert "lists the other 8" in finding.message
    assert finding.precedent == (repo.read(path).split("\n")[finding.missed.line - 1],)
    assert "show" in finding.precedent[0].lower()
    repo.write({path: write([*FLAGS, "sticky-query"])})
    assert review(repo).findings == ()


@pytest.mark.parametrize("save", [lambda t: t.encode("utf-16"), lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_listing_is_read_however_it_was_saved(repo, save):
    repo.commit({"cli.py": parser(FLAGS), "options.md": save(manual(FLAGS))})
    repo.write({"cli.py": parser([*FLAGS, "sticky-query"])})
    assert place(only_comment(repo).missed) == "options.md:10"


@pytest.mark.parametrize(
    "files",
    [
        {"docs/options.md": manual(FLAGS[:4])},
        {"CHANGELOG.md": manual(FLAGS)},
        {"docs/de/options.md": manual(FLAGS), "docs/fr/options.md": manual(FLAGS)},
        {"docs/options.md": manual(FLAGS) + "\nSee also `--sticky-query`.\n"},
    ],
    ids=["a selection", "a changelog", "translations", "mentioned in a sentence"],
)
def test_near_misses_stay_silent(repo, files):
    repo.commit({"cli.py": parser(FLAGS), **files})
    repo.write({"cli.py": parser([*FLAGS, "sticky-query"])})
    assert missed_files(repo) == []


def test_a_schema_that_caught_up_late_is_still_a_list(repo):
    def settings(flags):
        return "export interface Settings {\n" + "".join(f"  {camel(flag)}?: boolean;\n" for flag in flags) + "}\n"

    def schema(flags):
        return json.dumps({"properties": {flag: {"type": "boolean"} for flag in flags}}, indent=2)

    for count in range(4, 9):
        repo.commit({"settings.ts": settings(FLAGS[:count]), "schema.json": schema(FLAGS[: count - (count == 6)])})
    repo.write({"settings.ts": settings([*FLAGS, "trace-calls"])})
    finding = only_comment(repo)
    assert (finding.missed.path, finding.new) == ("schema.json", "trace-calls")


@pytest.mark.parametrize(
    ("listed", "name", "wanted"),
    [
        ("clay glaze oven shelf", "kiln", "clay glaze kiln oven shelf"),
        ("clay glaze oven shelf", "timer", "clay glaze oven shelf timer"),
        ("shelf clay oven glaze", "kiln", "shelf clay oven glaze kiln"),
    ],
)
def test_a_new_file_is_written_into_its_manifest_in_order_and_with_commas(repo, listed, name, wanted):
    def manifest(names):
        return json.dumps({"files": [f"lib/{each}.rb" for each in names.split()]}, indent=2) + "\n"

    repo.commit({"files.json": manifest(listed), **{f"lib/{each}.rb": f"# {each[0]}\n" for each in listed.split()}})
    repo.write({f"lib/{name}.rb": "puts 1\n"})
    finding = only_comment(repo)
    assert applied(repo, finding) == manifest(wanted)
    assert "lib/" in repo.read("files.json").split("\n")[finding.missed.line - 1]


def test_a_new_file_of_another_sort_is_not_asked_for(repo):
    names = ["clay", "glaze", "oven", "shelf"]
    repo.commit({"files.txt": "".join(f"lib/{n}.rb\n" for n in names), **{f"lib/{n}.rb": f"# {n[0]}\n" for n in names}})
    repo.write({"lib/notes.yml": "a: 1\n"})
    assert missed_files(repo) == []


@pytest.mark.parametrize("key", ["cart.coupon", "What is a coupon?"])
@pytest.mark.usefixtures("believing")
def test_a_key_that_code_asks_for_belongs_in_the_original_catalogue_alone(repo, key):
    page = "".join(f'<p>{{{{ $t("{each}") }}}}</p>\n' for each in KEYS)
    repo.commit({"views/cart.vue": page, "lang/en.json": catalogue(KEYS), "lang/de.json": catalogue(KEYS[:3], "de")})
    repo.write({"views/coupon.vue": f'<p>{{{{ $t("{key}") }}}}</p>\n'})
    [finding] = review(repo).findings
    assert (finding.missed.path, finding.new, finding.edit) == ("lang/en.json", key, None)


def test_a_family_is_one_rule_that_names_the_files_which_lack_the_key(repo):
    repo.commit({f"locales/{code}.json": catalogue(KEYS, code) for code in ("en", "de", "ko", "pt")})
    repo.write({"locales/en.json": catalogue(["cart.coupon", *KEYS])})
    assert missed_files(repo) == [], "nothing says yet that translations arrive with the key"
    repo.write({"locales/de.json": catalogue(["cart.coupon", *KEYS], "de")})
    findings = review(repo).findings
    assert sorted(finding.missed.path for finding in findings) == ["locales/ko.json", "locales/pt.json"]
    assert len({finding.memory.id for finding in findings}) == 1


def test_an_example_in_a_docstring_is_no_entry(repo):
    repo.commit({"cli.py": parser(FLAGS), "options.md": manual(FLAGS)})
    append(repo, "cli.py", '    """Add your own like this:\n    parser.add_argument("--sticky-query")\n    """\n')
    assert missed_files(repo) == []


def test_a_renamed_entry_is_stale_and_not_missing_too(repo):
    repo.commit({"cli.py": parser(FLAGS), "options.md": manual(FLAGS)})
    repo.replace("show-all", "show-hidden", "cli.py")
    [finding] = review(repo).findings
    assert (finding.problem, place(finding.missed), finding.new.lstrip("-")) == (
        "stale_name",
        "options.md:10",
        "show-hidden",
    )


def test_history_and_the_tree_name_a_missing_entry_once(repo):
    for count in range(1, 9):
        repo.commit({"cli.py": parser(FLAGS[:count]), "options.md": manual(FLAGS[:count])})
    append(repo, "cli.py", '    parser.add_argument("--sticky-query")\n')
    verdict = review(repo)
    [finding] = verdict.findings
    assert finding.memory.kind == "list"
    assert finding.key in [each.finding.key for each in verdict.rejected if each.finding.memory.kind == "companion"]


def test_a_list_is_a_memory_that_can_be_listed_and_forgotten(repo):
    repo.commit({"cli.py": parser(FLAGS), "options.md": manual(FLAGS)})
    [memory] = memories(repo, "list")
    assert memory.fact.startswith("Every name like `") and memory.fact.endswith("in `options.md` (8 of 8).")
    repo.write({"cli.py": parser([*FLAGS, "sticky-query"])})
    assert memory.id in only_comment(repo).memory.former_ids
    with Workspace(repo.path) as workspace:
        workspace.forget(memory.short_id, "maintainer")
    verdict = review(repo)
    assert verdict.findings == ()
    assert verdict.rejected[0].reason == "Its memory was forgotten."
    repo.commit()
    assert memories(repo, "list") == []


def test_a_list_of_paths_is_not_about_the_same_names_in_a_parallel_folder(repo):
    files = {f"queries/{folder}/{name}.scm": "(query)\n" for folder in "abcd" for name in FLAGS}
    repo.commit({**files, "index.md": "".join(f"- queries/a/{name}.scm\n" for name in FLAGS)})
    assert [memory.citations[0].path for memory in memories(repo, "list")] == ["queries/a/"]
    repo.write({"queries/b/keep-going.scm": "(other)\n"})
    assert review(repo).findings == ()


@pytest.mark.usefixtures("believing")
def test_a_folders_index_is_not_expected_to_list_itself(repo):
    index = "module.exports = [\n" + "".join(f"  load('{name}'),\n" for name in FLAGS) + "]\n"
    repo.commit({"rules/index.js": index, **{f"rules/{name}.js": "check()\n" for name in FLAGS}})
    repo.write({"rules/spelling.js": "check()\n"})
    assert only_comment(repo).memory.fact.endswith("in `rules/index.js` (8 of 8).")


@pytest.mark.usefixtures("believing")
def test_a_new_variant_belongs_in_a_switch_of_the_same_file(repo):
    def code(variants, arms):
        enum = "".join(f"    {camel(name).title()},\n" for name in variants)
        match = "".join(f"        Kind::{camel(name).title()} => draw(),\n" for name in arms)
        return {"kind.rs": f"enum Kind {{\n{enum}}}\n\nfn show(kind: Kind) {{\n    match kind {{\n{match}    }}\n}}\n"}

    repo.commit(code(FLAGS, FLAGS))
    repo.write(code([*FLAGS, "spiral"], FLAGS))
    finding = only_comment(repo)
    assert (finding.new, finding.precedent) == ("Spiral", ("        Kind::Showall => draw(),",))
    repo.write(code([*FLAGS, "spiral"], [*FLAGS, "spiral"]))
    assert review(repo).findings == ()


def test_an_entry_that_the_base_branch_has_gained_since_is_not_asked_for(repo):
    repo.commit({"cli.py": parser(FLAGS), "options.md": manual(FLAGS)})
    repo.git("branch", "topic")
    repo.commit({"options.md": manual([*FLAGS, "sticky-query"])})
    repo.switch("topic")
    repo.write({"cli.py": parser([*FLAGS, "sticky-query"])})
    assert missed_files(repo) == []


def page(flags):
    return "".join(f"| `--{flag}` | Text. |\n" for flag in flags)


def options(flags):
    return "".join(f'parser.add_argument("--{flag}")\n' for flag in flags)


@pytest.mark.parametrize(("title", "missed"), [("Describe it", ["docs/options.md"]), ("Release 1.4", [])])
def test_a_page_that_each_release_brings_up_to_date_is_left_to_it(repo, title, missed):
    for count in range(len(FLAGS) - 3, len(FLAGS) + 1):
        repo.commit({"cli.py": options(FLAGS[:count])})
        repo.commit({"docs/options.md": page(FLAGS[:count])}, title.replace("it", FLAGS[count - 1]))
    repo.write({"cli.py": options([*FLAGS, "keep-going"])})
    assert missed_files(repo) == missed


@pytest.mark.parametrize("written", ["`--keep-going`, a relative of the above", "`keep\\_goings`", "`--keep-going` |"])
def test_an_entry_that_the_author_wrote_in_another_form_is_not_missing(repo, written):
    repo.commit({"cli.py": options(FLAGS), "docs/options.md": page(FLAGS)})
    name = "keep-goings" if "s`" in written else "keep-going"
    repo.write({"cli.py": options([*FLAGS, name]), "docs/options.md": f"{page(FLAGS)}{written}\n"})
    assert missed_files(repo) == []


@pytest.mark.usefixtures("believing")
def test_the_last_object_of_a_makefile_counts_though_nothing_follows_it(repo):
    names = [flag.replace("-", "_") for flag in FLAGS]
    objects = "OBJECTS=" + "".join(f"{name}.o " for name in names)
    repo.commit({f"src/{name}.c": f"int {name};\n" for name in names} | {"src/Makefile": f"{objects}\n"})
    repo.write({"src/keep_going.c": "int keep_going;\n"})
    assert missed_files(repo) == ["src/Makefile"]
    repo.write({"src/Makefile": f"{objects}$(DIR)/keep_going.o\n"})
    assert missed_files(repo) == []


@pytest.mark.parametrize(("opening", "missed"), [("mod flags {", ["options.md"]), ("#[cfg(test)]\nmod tests {", [])])
def test_the_tests_inside_a_rust_file_add_no_entry(repo, opening, missed):
    def code(flags):
        return f"use std::env;\n{opening}\nfn all() {{\n" + "".join(f'    flag("{flag}");\n' for flag in flags) + "}}\n"

    repo.commit({"main.rs": code(FLAGS), "options.md": page(FLAGS)})
    repo.write({"main.rs": code([*FLAGS, "keep-going"])})
    assert missed_files(repo) == missed


@pytest.mark.usefixtures("believing")
def test_files_that_share_their_last_word_are_listed_with_it(repo):
    names = [f"{each}Pass" for each in ("Checker", "Lexer", "Parser", "Printer", "Resolver")]
    files = {f"src/pass/{name}.java": f"class {name} {{}}\n" for name in names}
    repo.commit(files | {"services/passes": "".join(f"io.cc.{name}\n" for name in names)})
    repo.write({"src/pass/InlinerPass.java": "class InlinerPass {}\n"})
    assert only_comment(repo).new == "InlinerPass"


@pytest.mark.parametrize(
    ("path", "form", "entry", "name", "is_fixed"),
    [
        ("mod.rs", "<>", "pub mod <>;\n", "tray", True),
        ("mod.rs", "<>", "pub mod <>;\n", "type", False),
        ("use.js", "const all = {\n<>};\n", "  <>,\n", "tray", False),
        ("add.sql", "INSERT INTO t (\n<>) VALUES (1);\n", "  <>,\n", "tray", False),
    ],
)
@pytest.mark.usefixtures("believing")
def test_an_entry_that_needs_more_than_its_line_gets_no_fix(repo, path, form, entry, name, is_fixed):
    names = ["clay", "glaze", "oven", "shelf", "wheel"]
    listing = form.replace("<>", "".join(entry.replace("<>", each) for each in names))
    repo.commit({f"parts/{each}.rs": f"// {each[0]}\n" for each in names} | {path: listing})
    repo.write({f"parts/{name}.rs": "fn run() {}\n"})
    assert bool(only_comment(repo).edit) == is_fixed
