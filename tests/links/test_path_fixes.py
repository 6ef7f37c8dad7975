"""A mended path must mean what the old one did."""

import pytest

from tests.support.reviewing import believing, fixes, move  # noqa: F401

TEXT = "alpha = one + two\nbeta = three + four\n"


def moved(repo, files, old, new):
    repo.commit({old: TEXT} | files)
    move(repo, old, new)
    return fixes(repo)


@pytest.mark.parametrize(
    ("path", "line", "old", "template", "elsewhere"),
    [
        ("clean.sh", "rm -f deps/pins.txt", "deps/pins.txt", "deps/pins.in", "lock/pins.txt"),
        ("run.sh", "echo x > conf/app.yml", "conf/app.yml", "conf/app.example.yml", "etc/app.yml"),
        (".dockerignore", "conf/.env", "conf/.env", "conf/.env.example", "etc/.env"),
        ("main.c", '#include "gen/about.h"', "gen/about.h", "gen/about.h.in", "made/about.h"),
        ("index.html", '<link href="css/site.css">', "css/site.css", "css/site.scss", "look/site.css"),
    ],
)
@pytest.mark.parametrize("is_same_sort", [False, True])
@pytest.mark.usefixtures("believing")
def test_a_file_with_other_endings_has_another_use(repo, path, line, old, template, elsewhere, is_same_sort):
    found = moved(repo, {path: f"{line}\n"}, old, elsewhere if is_same_sort else template)
    assert found == {f"{path}:1": line.replace(old, elsewhere) if is_same_sort else None}


@pytest.mark.parametrize(
    ("path", "line", "old", "new"),
    [
        ("src/app.js", "import { signIn } from 'cloud/auth';", "src/cloud/auth.js", "src/services/auth.js"),
        ("src/main.c", "#include <sys/time.h>", "src/sys/time.h", "src/platform/time.h"),
        ("main.go", 'import "encoding/json"', "encoding/json.go", "internal/encoding/json.go"),
        ("index.html", '<img src="/img/logo.svg">', "img/logo.svg", "public/img/logo.svg"),
        ("run.sh", "cd web && ./tools/build.sh", "tools/build.sh", "web/tools/build.sh"),
        ("run.sh", "tools/build.sh", "tools/build.sh", "build.sh"),
        ("api/Dockerfile", "COPY conf/app.ini /etc/", "api/conf/app.ini", "shared/app.ini"),
        ("Dockerfile", "COPY bin/start.sh /usr/bin/", "bin/start.sh", "bin/enter.sh"),
        ("run.sh", "cp conf/dev.ini /etc/ && serve /etc/dev.ini", "conf/dev.ini", "conf/local.ini"),
        ("docs/index.md", "[Help](help.md)", "docs/help.md", "HELP.md"),
        ("package.json", '{"exports": {"./sums": "./x.js"}}', "sums.js", "src/sums.js"),
    ],
)
@pytest.mark.usefixtures("believing")
def test_no_fix_where_the_path_may_start_elsewhere_or_is_a_name(repo, path, line, old, new):
    assert moved(repo, {path: f"{line}\n"}, old, new) == {f"{path}:1": None}


@pytest.mark.usefixtures("believing")
def test_a_script_that_moves_is_still_run_from_the_same_folder(repo):
    repo.commit({"release.sh": "set -e\nmake all\n./bin/build.sh now\n", "bin/build.sh": TEXT})
    move(repo, "release.sh", "tools/release.sh")
    move(repo, "bin/build.sh", "tools/build.sh")
    assert fixes(repo) == {"tools/release.sh:3": None}


@pytest.mark.parametrize(
    ("ending", "line", "stale"),
    [
        ("rb", "require('./env')", 0),
        ("php", "<?php require_once './env.php';", 0),
        ("rb", "require_relative './env'", 1),
    ],
)
def test_only_an_import_that_starts_at_its_file_breaks_when_that_moves(repo, ending, line, stale):
    repo.commit({f"boot.{ending}": f"{line}\n{TEXT}", f"env.{ending}": "x = 1\n"})
    move(repo, f"boot.{ending}", f"lib/boot.{ending}")
    assert len(fixes(repo)) == stale


@pytest.mark.parametrize(("own", "stale"), [("import redis\n", 0), ("", 1)])
def test_what_a_module_imported_itself_is_another(repo, own, stale):
    repo.commit({"redis.py": own + TEXT, "app.py": "from redis import alpha\n"})
    move(repo, "redis.py", "store.py")
    assert len(fixes(repo)) == stale


@pytest.mark.parametrize(("is_package", "stale"), [(True, 0), (False, 1)])
def test_a_full_name_does_not_start_inside_a_package(repo, is_package, stale):
    files = {"app/main.py": "from celery.plans import alpha\n"} | ({"app/__init__.py": ""} if is_package else {})
    assert len(moved(repo, files, "app/celery/plans.py", "app/worker/plans.py")) == stale


@pytest.mark.parametrize(("name", "fixed"), [("slug", None), ("alpha", "from shop.sums import alpha")])
def test_a_module_that_was_split_has_no_successor_for_what_left_it(repo, name, fixed):
    rest = TEXT + "".join(f"part{number} = {number} + 1\n" for number in range(9))
    repo.commit({"shop/utils.py": f"{rest}slug = str.lower\n", "app.py": f"from shop.utils import {name}\n"})
    repo.write({"shop/utils.py": None, "shop/sums.py": rest, "shop/text.py": "slug = str.lower\n"})
    assert fixes(repo) == {"app.py:1": fixed}


@pytest.mark.parametrize(("beside", "fixed"), [("shop.js", None), ("other.js", "import './shop';")])
def test_a_folders_index_may_be_hidden_by_a_file(repo, beside, fixed):
    files = {"app.js": "import './cart';\n", beside: "x = 1\n"}
    assert moved(repo, files, "cart.js", "shop/cart.js") == {"app.js:1": "import './shop/cart';"}
    repo.write({"shop/cart.js": None, "shop/index.js": TEXT})
    assert fixes(repo) == {"app.js:1": fixed}


@pytest.mark.parametrize(
    ("path", "line", "old", "new"),
    [
        ("src/page.tsx", "import { alpha } from '@/lib/money';", "src/lib/money.ts", "src/utils/money.ts"),
        ("lua/plug/init.lua", 'local u = require("plug.utils")', "lua/plug/utils.lua", "lua/plug/text.lua"),
    ],
)
def test_an_import_through_an_alias_or_in_a_string_is_found(repo, path, line, old, new):
    assert list(moved(repo, {path: f"{line}\n"}, old, new)) == [f"{path}:1"]


@pytest.mark.parametrize(("manifest", "fixed"), [("package.json", None), ("notes.txt", "import '../b/sums';")])
def test_an_import_does_not_reach_into_another_package(repo, manifest, fixed):
    files = {"a/app.js": "import './sums';\n", f"a/{manifest}": "{}\n", f"b/{manifest}": "{}\n"}
    assert moved(repo, files, "a/sums.js", "b/sums.js") == {"a/app.js:1": fixed}


@pytest.mark.usefixtures("believing")
def test_a_file_keeps_its_name_inside_an_image(repo):
    files = {"Dockerfile": 'COPY start.sh .\nRUN chmod +x start.sh\nENTRYPOINT ["./start.sh"]\n'}
    assert moved(repo, files, "start.sh", "docker/start.sh") == {"Dockerfile:1": "COPY docker/start.sh ."}


def test_a_moved_module_may_lose_words_and_import_a_namesake(repo):
    rest = "".join(f"export const part{number} = {number};\n" for number in range(9))
    module, view = f"import '../types';\n{rest}", "import '../types';\nshow('this');\n"
    repo.commit({"types.ts": TEXT, "cart/types.ts": f"// this\n{module}", "cart/ui/view.ts": view})
    repo.write({"cart/types.ts": None, "cart/shapes.ts": module})
    assert fixes(repo) == {"cart/ui/view.ts:1": "import '../shapes';"}


@pytest.mark.parametrize(("other", "is_fixed"), [("samples/art/big-logo.svg", False), ("samples/big-logo.svg", True)])
@pytest.mark.usefixtures("believing")
def test_a_manuals_example_may_run_in_another_folder(repo, other, is_fixed):
    files = {"guide.md": '```\nsend("art/big-logo.svg")\n```\n', other: "<svg/>\n"}
    assert bool(moved(repo, files, "art/big-logo.svg", "assets/big-logo.svg")["guide.md:2"]) == is_fixed


@pytest.mark.usefixtures("believing")
def test_the_label_of_a_full_address_is_mended_with_it(repo):
    line = "[lib/sums.py](https://github.com/acme/shop/blob/main/lib/sums.py)"
    found = moved(repo, {"README.md": f"{line}\n"}, "lib/sums.py", "src/sums.py")
    assert found == {"README.md:1": line.replace("lib/", "src/")}
