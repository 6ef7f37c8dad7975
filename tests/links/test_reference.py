"""What a change renames, moves or removes must not be named any more."""

import pytest

from ghapp.engine.workspace import Workspace
from tests.support.reviewing import believing, fixes, move, only_comment  # noqa: F401

PAGE = "# Questions\n\nWhy?\n\nBecause.\n"


@pytest.mark.parametrize(
    ("path", "line", "fixed"),
    [
        ("docs/index.md", "- [Questions](faq.md#questions)", "- [Questions](help/faq.md#questions)"),
        ("docs/guide/start.md", "See [this](../faq.md).", "See [this](../help/faq.md)."),
        ("README.md", "[./docs/faq.md](./docs/faq.md)", "[./docs/help/faq.md](./docs/help/faq.md)"),
        (".github/CODEOWNERS", "/docs/faq.md @acme/writers", "/docs/help/faq.md @acme/writers"),
        ("docs/sidebar.js", "export default ['docs/faq'];", None),
        (".prettierignore", "docs/faq.md", "docs/help/faq.md"),
        ("Dockerfile", "RUN cat /srv/app/docs/faq.md", None),
        ("app.py", "# See docs/faq.md.", "# See docs/help/faq.md."),
    ],
)
@pytest.mark.usefixtures("believing")
def test_a_moved_file_is_followed_in_the_manner_of_each_mention(repo, path, line, fixed):
    repo.commit({"docs/faq.md": PAGE, path: f"{line}\n"})
    move(repo, "docs/faq.md", "docs/help/faq.md")
    assert fixes(repo) == {f"{path}:1": fixed}


@pytest.mark.parametrize(
    "files",
    [
        {"CHANGELOG.md": "- Add [questions](docs/faq.md).\n"},
        {"site/index.md": "[Questions](faq.md)\n", "site/faq.md": "# Others\n"},
        {"README.md": "See https://example.com/docs/faq.md\n"},
        {"README.md": "The old name docs/faq.md is deprecated.\n"},
        {".gitignore": "/docs/faq.md\n", "Makefile": "all: docs/faq.md\n"},
    ],
)
def test_other_paths_stay_silent(repo, files):
    repo.commit({"docs/faq.md": PAGE})
    repo.commit(files)
    repo.commit({"other.txt": "x\n"})
    repo.branch("topic")
    repo.commit({"docs/faq.md": None})
    assert fixes(repo) == {}


@pytest.mark.usefixtures("believing")
def test_a_deleted_folder_and_a_script_run_from_its_old_folder(repo):
    steps = "steps:\n  - run: kubectl apply -f ./deploy/monitoring\n  - run: cd service && ./make-images.sh\n"
    repo.commit({"deploy/monitoring/a.yml": "a: 1\n", "service/make-images.sh": "docker build --pull .\n"})
    repo.commit({".github/workflows/ci.yml": steps})
    repo.write({"deploy/monitoring/a.yml": None})
    move(repo, "service/make-images.sh", "service/tools/make-images.sh")
    assert fixes(repo) == {".github/workflows/ci.yml:2": None, ".github/workflows/ci.yml:3": None}


def test_an_example_in_a_guide_may_mean_the_readers_own_file(repo):
    repo.commit({"flake.nix": "{}\n", "guide.md": "In your project, run `nix build ./flake.nix`.\n"})
    repo.write({"flake.nix": None})
    assert fixes(repo) == {}


def test_a_moved_page_breaks_its_own_links(repo):
    repo.commit({"docs/faq.md": f"{PAGE}[Install](install.md)\n", "docs/install.md": "# Install\n"})
    move(repo, "docs/faq.md", "docs/help/faq.md")
    assert fixes(repo) == {"docs/help/faq.md:6": "[Install](../install.md)"}


@pytest.mark.parametrize(
    ("path", "code", "old", "new"),
    [
        ("server.js", "const secret = process.env.<>;\n", "HOOK_SHARED_KEY", "HOOK_SIGNING_SECRET"),
        ("cli.py", 'parser.add_argument("--<>")\n', "max-depth", "depth-limit"),
        ("page.py", "def <>(url):\n    return url\n", "get_html_page", "get_index_content"),
        ("dict.c", "void <>(void) {\n}\n", "dictEnableResize", "dictAllowResize"),
        ("column.dart", "class Column {\n  final String? <>;\n}\n", "sourceLabel", "headerText"),
    ],
)
def test_a_renamed_definition_is_named_in_the_docs_but_not_the_changelog(repo, path, code, old, new):
    repo.commit({path: code.replace("<>", old), "README.md": f"Use `{old}`.\n", "CHANGELOG.md": f"- Add `{old}`.\n"})
    repo.write({path: code.replace("<>", new)})
    finding = only_comment(repo)
    assert (finding.missed.path, finding.old, finding.new, finding.edit) == ("README.md", old, new, None)


@pytest.mark.parametrize(
    ("path", "before", "after", "name"),
    [
        ("cli.py", 'p.add_argument("--max-depth")\n', 'p.add_argument("--limit", "--max-depth")\n', "--max-depth"),
        ("tsconfig.json", '{\n  "compilerOptions": {}\n}\n', "{\n}\n", "compilerOptions"),
        ("app.py", "os.make_folders(x)\n", "pass\n", "make_folders"),
        ("app.py", "def run():\n    max_depth = 1\n", "def run():\n    pass\n", "max_depth"),
        ("app.py", "def read_config():\n    pass\n", "from base import read_config\n", "read_config"),
    ],
    ids=["an alias", "another tool's setting", "a use", "a local variable", "imported now"],
)
def test_a_name_that_was_not_ours_or_is_still_there_stays_silent(repo, path, before, after, name):
    repo.commit({path: before, "README.md": f"Use `{name}`.\n"})
    repo.write({path: after})
    assert fixes(repo) == {}


@pytest.mark.usefixtures("believing")
def test_a_removed_target_is_still_named_in_its_own_file_and_can_be_forgotten(repo):
    repo.commit({"Makefile": ".PHONY: \\\n\tlinux-x86\n\nlinux-x86:\n\tgo build\n"})
    repo.write({"Makefile": ".PHONY: \\\n\tlinux-x86\n"})
    finding = only_comment(repo)
    assert (finding.missed.line, finding.old, finding.edit) == (2, "linux-x86", None)
    with Workspace(repo.path) as workspace:
        workspace.forget(finding.memory.short_id, "maintainer")
    assert fixes(repo) == {}


def test_an_import_between_files_that_move_together_still_holds(repo):
    repo.commit({"lib/main.js": 'require("./helper");\nrun();\n', "lib/helper.js": "exports.help = 1;\n"})
    move(repo, "lib/main.js", "src/main.js")
    move(repo, "lib/helper.js", "src/helper.js")
    assert fixes(repo) == {}


@pytest.mark.parametrize(("package", "stale"), [("shop.cart", 0), ("shop.basket", 1)])
@pytest.mark.usefixtures("believing")
def test_a_class_that_moves_keeps_its_name_if_it_keeps_its_package(repo, package, stale):
    text = "package {}\n\nclass Cart {{\n    val items = listOf<Item>()\n    fun total() = items.size\n}}\n"
    repo.commit({"src/shop/cart/Cart.kt": text.format("shop.cart"), "src/shop/Main.kt": "import shop.cart.Cart\n"})
    repo.write({"src/shop/cart/Cart.kt": None, "src/shop/basket/Cart.kt": text.format(package)})
    assert len(fixes(repo)) == stale


@pytest.mark.parametrize(
    ("old", "new", "stale"), [("js", "ts", 0), ("mjs", "mts", 0), ("jsx", "tsx", 0), ("js", "mjs", 1)]
)
@pytest.mark.usefixtures("believing")
def test_a_module_that_becomes_typescript_is_still_imported_by_its_compiled_name(repo, old, new, stale):
    repo.commit(
        {f"src/cart.{old}": "export const total = (a, b) => a + b;\n", "src/app.js": f"import './cart.{old}';\n"}
    )
    move(repo, f"src/cart.{old}", f"src/cart.{new}")
    assert len(fixes(repo)) == stale


@pytest.mark.usefixtures("believing")
def test_but_it_is_not_run_by_that_name(repo):
    repo.commit({"scripts/build.js": "console.log(1, 2, 3);\n", "run.sh": "node scripts/build.js\n"})
    move(repo, "scripts/build.js", "scripts/build.ts")
    assert list(fixes(repo)) == ["run.sh:1"]


def test_every_import_of_a_moved_module_gets_a_comment_however_many_there_are(repo):
    users = {f"shop/part{number}.py": "from shop.rows import read\n" for number in range(400)}
    repo.commit(users | {"shop/rows.py": "def read(path):\n    return open(path).read()\n"})
    move(repo, "shop/rows.py", "shop/table.py")
    assert fixes(repo) == {f"{path}:1": "from shop.table import read" for path in users}


def test_a_path_in_a_program_is_not_taken_for_a_moved_fixture(repo):
    repo.commit({"testdata/private.key": "x\n", "help.go": 'var example = "use ./private.key"\n'})
    repo.write({"testdata/private.key": None})
    assert fixes(repo) == {}


def test_a_moved_sphinx_page_is_followed_in_links_and_tables_of_contents(repo):
    index = ".. toctree::\n   :maxdepth: 2\n\n   testing\n\nWe like\n   testing\n"
    links = "See :doc:`/testing`.\n\nOr :doc:`this <../testing>`.\n"
    repo.commit({"docs/conf.py": "", "docs/testing.rst": PAGE, "docs/index.rst": index, "docs/more/a.rst": links})
    move(repo, "docs/testing.rst", "docs/checks.rst")
    assert fixes(repo) == {
        "docs/index.rst:4": "   checks",
        "docs/more/a.rst:1": "See :doc:`/checks`.",
        "docs/more/a.rst:3": "Or :doc:`this <../checks>`.",
    }


MAIN = "export const total = (a, b) => a + b;\n"


@pytest.mark.parametrize(
    ("old", "new", "line", "fixed"),
    [
        ("src/cart.js", "src/shop/cart.js", "import { add } from './sums';", "import { add } from '../sums';"),
        ("src/cart.js", "lib/cart.js", 'require("./sums.js");', 'require("../src/sums.js");'),
        ("src/shop/cart.js", "src/cart.js", "import { add } from '../sums';", "import { add } from './sums';"),
        ("src/cart.py", "src/shop/cart.py", "from .sums import add", None),
        ("src/shop/cart.py", "src/cart.py", "from ..sums import add", None),
    ],
)
def test_a_moved_module_breaks_its_own_relative_imports(repo, old, new, line, fixed):
    ending = old.rpartition(".")[2]
    repo.commit({old: f"{line}\nprint(add(1, 2), 3, 4)\n", f"src/sums.{ending}": "add = 1\n"})
    move(repo, old, new)
    assert fixes(repo) == {f"{new}:1": fixed}


@pytest.mark.parametrize("line", ["import { add } from 'sums';", "const name = './sums';", "import './built';"])
def test_but_not_its_packages_or_strings_or_what_led_nowhere_before(repo, line):
    repo.commit({"src/cart.js": f"{line}\n{MAIN}", "src/sums.js": "add = 1\n"})
    move(repo, "src/cart.js", "src/shop/cart.js")
    assert fixes(repo) == {}


def test_an_import_stays_relative_when_its_module_moves_beside_it(repo):
    repo.commit({"src/shop/app.js": "import { total } from '../cart';\n", "src/cart.js": MAIN})
    move(repo, "src/cart.js", "src/shop/cart.js")
    assert fixes(repo) == {"src/shop/app.js:1": "import { total } from './cart';"}


@pytest.mark.parametrize(
    ("line", "package", "stale"),
    [
        ("from shop import rows", "", 1),
        ("from shop import cart, rows as lines", "", 1),
        ("from . import rows", "", 1),
        ("from shop import rows", "from shop import table as rows\n", 0),
        ("from shop import rows", "from shop.table import *\n", 0),
        ("from shop import cart as rows", "", 0),
        ("from sheets import rows", "", 0),
    ],
)
def test_a_moved_module_is_still_imported_from_its_package(repo, line, package, stale):
    module = "def read(path):\n    return open(path).read()\n"
    repo.commit({"shop/app.py": f"{line}\n", "shop/rows.py": module, "shop/cart.py": "", "shop/__init__.py": ""})
    move(repo, "shop/rows.py", "shop/table.py")
    repo.write({"shop/__init__.py": package})
    assert fixes(repo) == dict.fromkeys(["shop/app.py:1"] * stale)


@pytest.mark.parametrize(
    ("path", "line", "fixed"),
    [("tools/all.sh", "../build.sh", "./build.sh"), ("tools/notes.md", "[Build](../build.sh)", "[Build](build.sh)")],
)
@pytest.mark.usefixtures("believing")
def test_a_script_that_moves_beside_its_caller_is_not_sought_on_the_path(repo, path, line, fixed):
    repo.commit({path: f"{line}\n", "build.sh": "make all install clean\n"})
    move(repo, "build.sh", "tools/build.sh")
    assert fixes(repo) == {f"{path}:1": fixed}
