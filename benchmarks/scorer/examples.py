"""Made-up changes whose right answer is plain. They teach the scorer the clear cases that real history has too few of.

They are fitted on, so that they pass says nothing about accuracy. They are also tests.
"""

import json
from typing import NamedTuple

NAMES = """max_depth line_width sort_key tab_stop word_wrap show_all dry_run no_color keep_going base_path time_limit
log_file""".split()  # noqa: SIM905
CODES = ("de", "es", "it", "nl", "sv")


class Example(NamedTuple):
    history: list[dict[str, str | None]]  # the files of each commit. None deletes one.
    change: dict[str, str | None]
    missed: dict[str, str]  # the files that get a comment, each with the check that speaks. Others get none.


def lines(form, names, spell=str):
    return "".join(form.replace("<>", spell(name)) + "\n" for name in names)


def pascal(name):
    return name.title().replace("_", "")


def dashed(name):
    return name.replace("_", "-")


def filled(files, value):
    return {path: text.replace("<>", value) for path, text in files.items()}


def edited(files, path, old, new, missed):
    return Example([files], {path: files[path].replace(old, new)}, missed)


def bumped(files, values, moved, missed, also=None):
    """The places took each value together, until only some took the last."""
    *earlier, last = values
    history = [filled(files, value) for value in earlier]
    return Example(history, filled({path: files[path] for path in moved}, last) | (also or {}), missed)


LISTS = {
    "an enum and a match": {
        "api/src/kind.rs": lambda names: "pub enum Kind {\n" + lines("    <>,", names, pascal) + "}\n",
        "log/src/label.rs": lambda names: (
            "fn label(kind: Kind) -> u8 {\n    match kind {\n" + lines("        Kind::<> => 1,", names, pascal) + "}}\n"
        ),
    },
    "an enum and a when": {
        "api/src/main/Kind.kt": lambda names: "enum class Kind {\n" + lines("    <>Kind(1),", names, pascal) + "}\n",
        "core/src/main/log/show.kt": lambda names: (
            "fun show(kind: Kind) {\n    when (kind) {\n"
            + lines("        Kind.<>Kind,", names[:-1], pascal)
            + lines("        Kind.<>Kind -> log()", names[-1:], pascal)
            + "    }\n}\n"
        ),
    },
    "variables and Compose": {
        "app/settings.py": lambda names: lines('<> = os.environ.get("APP_<>")', names, str.upper),
        "compose.yml": lambda names: (
            "services:\n  app:\n    environment:\n" + lines("      - APP_<>", names, str.upper)
        ),
    },
    "a script and its twin": {
        "bin/pack": lambda names: "#!/bin/sh\ncase $1 in\n" + lines("  --<>) shift ;;", names, dashed) + "esac\n",
        "bin/pack.ps1": lambda names: "switch ($arg) {\n" + lines("  '--<>' { $i++ }", names, dashed) + "}\n",
    },
    "a module and its caller": {
        "modules/pool/variables.tf": lambda names: lines('variable "<>" {\n  type = string\n}', names),
        "main.tf": lambda names: (
            'module "pool" {\n  source = "./modules/pool"\n' + lines("  <> = var.<>", names) + "}\n"
        ),
    },
    "a type and its schema": {
        "api/types/Shelf.ts": lambda names: "export type Shelf = {\n" + lines("  <>: number;", names) + "};\n",
        "api/openapi.json": lambda names: json.dumps(
            {"Crate": dict.fromkeys(NAMES[-4:], 1), "Shelf": {name: {"type": "integer"} for name in names}}, indent=2
        ),
    },
    "options and their manual": {
        "cli.py": lambda names: lines('parser.add_argument("--<>")', names, dashed),
        "docs/options.md": lambda names: lines("| `--<>` | Text. |", names, dashed),
    },
    "options and a man page": {
        "src/main.c": lambda names: "struct option all[] = {\n" + lines('  {"<>", 0},', names, dashed) + "};\n",
        "sift.1": lambda names: lines(".TP\n.B \\-\\-<>\nText.", names, lambda name: name.replace("_", "\\-")),
    },
    "texts and their catalogue": {
        "views/cart.vue": lambda names: lines('<p>{{ $t("cart.<>") }}</p>', names),
        "lang/en.json": lambda names: json.dumps({f"cart.{name}": "Text" for name in names}, indent=2),
    },
}


def lists():
    for sort, files in LISTS.items():
        (source, write), (target, listed) = files.items()
        together = [{source: write(NAMES[:count]), target: listed(NAMES[:count])} for count in (6, 7, 8)]
        change = {source: write(NAMES[:9])}
        yield sort, Example(together, change, {target: "item"})
        yield f"{sort}, written at once", Example(together[-1:], change, {target: "item"})
        given_up = [together[0], *({source: write(NAMES[:count])} for count in (7, 8, 9))]
        yield f"{sort}, given up", Example(given_up, {source: write(NAMES[:10])}, {})
    (source, write), (target, listed) = LISTS["an enum and a when"].items()
    other = source.replace("Kind.kt", "codes.kt")
    start = {
        source: write(NAMES[:8]),
        target: listed(NAMES[:8]),
        "core/src/main/use.kt": "val kind = Kind.SortKeyKind\n",
    }
    change = {source: write(NAMES[:9]), other: "fun code() = Kind.KeepGoingKind\n"}
    yield "a member that is put to use at once", Example([start], change, {target: "item"})
    builds = dict.fromkeys(("pom.xml", "api/pom.xml", "core/pom.xml"), "<project/>\n")
    apart = [builds | {source: write(NAMES[:10])}, {target: listed(NAMES[:10])}]
    yield "a module that came later", Example(apart, {source: write(NAMES[:11])}, {target: "item"})
    source, manual = LISTS["options and their manual"].values()
    history = [{"cli.py": source(NAMES[:count]), "options.md": manual(NAMES[:count])} for count in (6, 7, 8)]
    change = {"cli.py": source(NAMES[:9]), "options.md": "# Options\n\n" + manual(NAMES[:8])}
    yield "a manual that is edited elsewhere", Example(history, change, {"options.md": "item"})
    function = "def build():\n" + lines('    parser.add_argument("--<>")', NAMES[:8], dashed)
    remark = f'    """For example:\n    {source(NAMES[8:9])}    """\n'
    yield (
        "an option in a docstring",
        Example([{"cli.py": function, "options.md": manual(NAMES[:8])}], {"cli.py": function + remark}, {}),
    )

    def tested(names):
        return "#[cfg(test)]\nmod tests {\nfn all() {\n" + lines('    flag("<>");', names, dashed) + "}}\n"

    history = [{"main.rs": tested(NAMES[:8]), "options.md": manual(NAMES[:8])}]
    yield "an option in a test", Example(history, {"main.rs": tested(NAMES[:9])}, {})
    source, page = LISTS["options and a man page"].values()
    history = [{"main.c": source(NAMES[:count]), "sift.1": page(NAMES[:count])} for count in (5, 6, 7)]
    change = {"main.c": source(NAMES[:8]), "sift.1": ".TH SIFT 1\n" + page(NAMES[:7])}
    yield "a man page that is edited elsewhere", Example(history, change, {"sift.1": "item"})
    for count in (4, 8):
        files = {f"lib/{name}.rb": f"# {name[0]}\n" for name in NAMES[:count]}
        spec = {"shop.gemspec": "files = [\n" + lines('  "<>",', files) + "]\n"}
        yield f"{count} files and their list", Example([files | spec], {"lib/more.rb": "1\n"}, {"shop.gemspec": "item"})
    projects = {f"src/Shop.{name}/Shop.{name}.csproj": "<Project />\n" for name in map(pascal, NAMES)}
    old, new = list(projects)[:6], list(projects)[6:]
    start = {"Shop.sln": lines('Project = "<>"', old), "Dockerfile": lines("COPY <> .", old)}
    change = {path: projects[path] for path in new} | {"Shop.sln": lines('Project = "<>"', projects)}
    yield "projects and their image", Example([start | dict.fromkeys(old, "<P />\n")], change, {"Dockerfile": "item"})

    def catalogues(codes, count):
        return {f"lang/{code}.json": json.dumps(dict.fromkeys(NAMES[:count], code), indent=2) for code in codes}

    history = [catalogues(("en", *CODES), count) for count in (7, 8)]
    lacking = {f"lang/{code}.json": "item" for code in CODES[3:]}
    yield "a key that most catalogues got", Example(history, catalogues(("en", *CODES[:3]), 9), lacking)
    yield "a key that is not translated yet", Example(history[1:], catalogues(["en"], 9), {})

    def library(names, helper=""):
        table = "TABLE = [\n" + lines('    ("<>", <>),', names) + "]\n"
        return lines("def <>():\n    pass", names) + helper + table

    history = [{"lib.py": library(NAMES[:n]), "README.md": lines("- `<>()`: text.", NAMES[:n])} for n in (9, 10, 11)]
    yield "a function that is registered", Example(history, {"lib.py": library(NAMES)}, {"README.md": "item"})
    for name in ("trim_ends", "_trim_ends"):
        yield f"the helper {name}", Example(history, {"lib.py": library(NAMES[:11], f"def {name}():\n    pass\n")}, {})
    many = [*NAMES, *(f"{name}_too" for name in NAMES)]
    history = [{"lib.py": library(many[:n]), "README.md": lines("- `<>()`: text.", many[:n])} for n in (16, 17, 18)]
    helper = {"lib.py": library(many[:18], "def trim_ends():\n    pass\n")}
    yield "a helper among many functions", Example(history, helper, {})


def names():
    code = "def read_rows(path):\n    return path\n"
    for path, text in {
        "shop/report.py": "from shop.rows import read_rows\n",
        "README.md": "Call `read_rows` first.\n",
        "docs/guide.md": "```python\nrows.read_rows('a')\n```\n",
    }.items():
        yield (
            f"a renamed function in {path}",
            edited({"shop/rows.py": code, path: text}, "shop/rows.py", "read", "load", {path: "name"}),
        )
    report = "from shop.rows import read_rows\n" + lines("def <>():\n    pass\n\n", NAMES * 20)
    files = {"shop/rows.py": code, "shop/report.py": report}
    yield "a renamed function in a long file", edited(files, "shop/rows.py", "read", "load", {"shop/report.py": "name"})
    files = {"shop/rows.py": code, "README.md": "```js\nconst read_rows = require('csv')\nread_rows('a')\n```\n"}
    yield "an example's own variable", edited(files, "shop/rows.py", "read", "load", {})
    files = {"shop/rows.py": code, "README.md": "`read_rows` is deprecated.\n"}
    yield "a name that is said to be old", edited(files, "shop/rows.py", "read", "load", {})
    users = {
        "docs/guide.md": "Pass `--keep-temp`.\n",
        "complete/shop.zsh": "_arguments '--keep-temp[keep]'\n",
        "scripts/release.sh": "shop build --keep-temp\n",
    }
    files = {"shop/cli.py": 'parser.add_argument("--keep-temp")\n'} | users
    yield "a renamed flag", edited(files, "shop/cli.py", "keep-temp", "leave-work", dict.fromkeys(users, "name"))
    files = {"server.js": "sign(process.env.HOOK_KEY);\n", "README.md": "Set `HOOK_KEY`.\n"}
    yield "a renamed variable", edited(files, "server.js", "HOOK_KEY", "HOOK_SECRET", {"README.md": "name"})
    files = {
        "app.rb": 'ENV["SHOP_MAIL_HOST"]\n',
        ".env.example": "SHOP_MAIL_HOST=\n",
        "README.md": "SHOP_MAIL_HOST=a\n",
    }
    change = {path: files[path].replace("MAIL", "SMTP") for path in ("app.rb", ".env.example")}
    yield "a variable that is renamed in its sample too", Example([files], change, {"README.md": "name"})
    files = {"Makefile": "linux-arm:\n\tgo build\n", "docs/build.md": "Run `make linux-arm`.\n"}
    yield "a removed target", edited(files, "Makefile", "linux-arm:\n\tgo build", "", {"docs/build.md": "name"})
    files = {"tsconfig.json": '{\n  "skipLibCheck": true\n}\n', "docs/types.md": "You may set `skipLibCheck`.\n"}
    yield "another tool's setting", edited(files, "tsconfig.json", '  "skipLibCheck": true\n', "", {})


def pages():
    guide = "# Guide\n\n## Install\n\nRun it.\n\n## Proxy settings\n\nSet it.\n\n## Logging\n\nRead it.\n"
    index = "See [this](guide.md#install), [that](guide.md#logging) and [proxies](guide.md#proxy-settings).\n"
    contents = "- [Install](#install)\n- [Proxy settings](#proxy-settings)\n- [Logging](#logging)\n"
    for folder in ("", "docs/"):
        files, page, other = (
            {f"{folder}guide.md": guide, f"{folder}index.md": index},
            f"{folder}guide.md",
            f"{folder}index.md",
        )
        yield f"a renamed section of {page}", edited(files, page, "Proxy settings", "Proxies", {other: "section"})
        yield (
            f"a dead link in {other}",
            edited(files, other, "See", "[Logs](guide.md#loging). See", {other: "dead_link"}),
        )
        yield f"a dead path in {other}", edited(files, other, "See", "[More](guides.md). See", {other: "dead_link"})
        yield (
            f"a new section of {page}",
            edited({page: contents + guide}, page, "Read it.", "Read it.\n\n## Metrics", {page: "contents"}),
        )
        files[page] = contents + guide
        yield f"the contents of {page}", edited(files, page, "## Logging", "## Logs", dict.fromkeys(files, "section"))
    moved = {"docs/guide.md": None, "docs/help/guide.md": guide}
    for path, text in {
        "README.md": "[Guide](docs/guide.md)",
        ".github/CODEOWNERS": "/docs/guide.md @writers",
        "app.py": "# See docs/guide.md.",
        "docs/sidebar.js": "export default ['docs/guide'];",
    }.items():
        yield f"a moved page in {path}", Example([{"docs/guide.md": guide, path: text}], moved, {path: "path"})
    files = {"docs/guide.md": guide, "docs/index.md": "See [the guide](guide.md).\n"}
    yield "a link to a deleted page", Example([files], {"docs/guide.md": None}, {"docs/index.md": "path"})
    script = {"web/build-all.sh": "set -e\nmake all\n", ".github/workflows/ci.yml": "run: cd web && ./build-all.sh\n"}
    change = {"web/build-all.sh": None, "web/tools/build-all.sh": script["web/build-all.sh"]}
    yield "a script that is run from its folder", Example([script], change, {".github/workflows/ci.yml": "path"})
    apart = [{"web/app.js": "run()\n", "web/build-all.sh": script["web/build-all.sh"]}, script]
    yield "a workflow that came later", Example(apart, change, {".github/workflows/ci.yml": "path"})
    files = {"flake.nix": "{}\n", "guide.md": "In your project, run `nix build ./flake.nix`.\n"}
    yield "the reader's own file", Example([files], {"flake.nix": None}, {})
    files = {"my_tool/cli.py": "def main():\n    run(all_jobs)\n", "pyproject.toml": '[project]\nname = "my_tool"\n'}
    yield (
        "a package's name",
        Example([files], {"my_tool/cli.py": None, "src/my_tool/cli.py": files["my_tool/cli.py"]}, {}),
    )


def imports():
    for old, new, lines_by_file in (
        (
            "shop/rows.py",
            "shop/table.py",
            dict.fromkeys(("shop/a.py", "shop/b.py", "tests/test_a.py"), "from shop.rows import read"),
        ),
        (
            "src/rows.ts",
            "src/lib/rows.ts",
            dict.fromkeys((f"src/{name}.ts" for name in NAMES), "import x from './rows';"),
        ),
    ):
        module = "def read(path):\n    return open(path).read()\n"
        files = {path: f"{line}\n" for path, line in lines_by_file.items()}
        (mended, text), *left = files.items()
        change = {old: None, new: module, mended: text.replace("rows", "table" if "table" in new else "lib/rows")}
        yield f"the imports of {old}", Example([files | {old: module}], change, dict.fromkeys(dict(left), "path"))


def quotes():
    text = "the cart has no items to pay for"
    code = {"shop/pay.py": f'def pay():\n    raise Refused("{text}")\n'}
    for path, quote in {"tests/test_pay.py": f'assert "{text}" in said()\n', "docs/errors.md": f"| {text} |\n"}.items():
        yield (
            f"a message in {path}",
            edited(code | {path: quote}, "shop/pay.py", "to pay for", "in it", {path: "quote"}),
        )
        yield (
            f"a new message in {path}",
            edited(code | {path: quote}, "shop/pay.py", text, "nothing to buy", {path: "quote"}),
        )
    files = {
        "docs/ways.yml": "deb: sudo apt-get install shop-utils\n",
        "docs/manual.md": "    deb: sudo apt-get install shop-utils\n",
    }
    yield (
        "a line that a manual copies",
        edited(files, "docs/ways.yml", "shop-utils", "shop", {"docs/manual.md": "quote"}),
    )

    def described(count, words):
        remark = f"Owner names the person who {words} the orders of this shop."
        return f"// {remark}\n" + lines("var <> int", NAMES[:count]), f"description: {remark}\n" + lines(
            "<>: 1", NAMES[:count]
        )

    history = [
        dict(zip(("api/types.go", "crd/shops.yaml"), described(count, "takes"), strict=True)) for count in range(2, 7)
    ]
    change = {"api/types.go": described(7, "approves")[0], "crd/shops.yaml": described(7, "takes")[1]}
    yield "a description that was generated too early", Example(history, change, {"crd/shops.yaml": "quote"})


def defaults():
    for sort, (path, code, page, old, new) in {
        "a row": ("values.yaml", "web:\n  replicas: <>\n", "| web.replicas | `<>` |\n", "2", "3"),
        "a row of words": (
            "look/a.go",
            'var D = P{\n\tBorder: Parse("<>"),\n}\n',
            "| `APP_BORDER` | edge | `<>` |\n",
            "red / tan",
            "ash",
        ),
        "a paragraph": ("config.py", "DEFAULT_MAX_DEPTH = <>\n", "## `--max-depth`\nThe default is <>.\n", "10", "25"),
        "a sentence": ("config.py", "MAX_DEPTH = <>\n", "`--max-depth` has the default <>.\n", "250", "400"),
        "a limit": (
            "app/cli.py",
            'add(\n    "--max-jobs",\n    default=<>,\n)\n',
            "## `--max-jobs`\n\nBy default <>.\n",
            "4",
            "16",
        ),
        "plain words": (
            "app/cli.py",
            'add("--jobs", default=<>)\n',
            "With `--jobs`, the default limit of <> is lifted.\n",
            "14",
            "32",
        ),
        "a minimum": (
            "pyproject.toml",
            'requires-python = ">=<>"\n',
            "This needs Python <> or newer.\n",
            "3.9",
            "3.11",
        ),
        "a toolchain": ("go.mod", "module shop\n\ngo <>\n", "You need Go >= <>\n", "1.24", "1.26"),
    }.items():
        history = [filled({path: code}, old), filled({"README.md": page}, old)]
        yield f"a default in {sort}", Example(history, filled({path: code}, new), {"README.md": "default"})
    history = [{"go.mod": "module shop\n\ngo 1.24.0\n"}, {"Dockerfile": "FROM golang:1.24.7-alpine\n"}]
    yield "an image's toolchain", Example(history, {"go.mod": "module shop\n\ngo 1.26.0\n"}, {"Dockerfile": "default"})
    files = {"config.py": "MAX_DEPTH = 10\n", "README.md": "For example, pass `--max-depth 10`.\n"}
    yield "a value in an example", edited(files, "config.py", "10", "25", {})
    yield (
        "a remark on a value",
        edited({"io.rs": "const SIZE_KB: u8 = 8; // 8 KB\n"}, "io.rs", "= 8", "= 64", {"io.rs": "default"}),
    )
    yield (
        "a remark that gives the default",
        edited({"c.py": "# The default is 5.\nMAX_TRIES = 5\n"}, "c.py", "= 5", "= 9", {"c.py": "default"}),
    )
    yield (
        "a remark that explains",
        edited({"c.py": "MAX_WAIT = 0  # 0 means that it never ends\n"}, "c.py", "= 0", "= 30", {}),
    )


def values():
    places = {
        "src/client/constants.ts": 'export const API_VERSION = "<>";\n',
        "server/routes/api.go": 'const APIVersion = "<>"\n',
        "docs/api.md": "Version: <>\n",
        "install.ps1": '$version="<>"\n',
        "package.json": '{\n  "version": "<>"\n}\n',
    }
    releases = ("2.1.2", "2.1.3", "2.1.4", "2.2.0")
    for leader in places:
        missed = dict.fromkeys(places.keys() - {leader}, "value")
        yield f"one release, led by {leader}", bumped(places, releases[1:], [leader], missed)
        yield f"releases that leave {leader}", bumped(places, releases, missed, {leader: "value"})
    code, other = list(places)[:2]
    pair = {code: places[code], other: places[other]}
    for sort, taken in {
        "a date": ("2023-01-05", "2024-02-01", "2025-03-01"),
        "a port": ("8080", "8081", "9090"),
    }.items():
        yield f"{sort} that moved once", bumped(pair, taken, [code], {other: "value"})
    touched = {other: "// Routes.\n" + places[other].replace("<>", "2.1.4")}
    yield "a file that is edited elsewhere", bumped(pair, releases[1:], [code], {other: "value"}, touched)
    sweep = {f"src/part{number}.ts": f"export const part = {number};\n" for number in range(60)}
    yield "a release in a large change", bumped(pair, releases, [code], {other: "value"}, sweep)
    cited = {"package.json": places["package.json"], "CITATION.cff": "version: <>\ndate-released: 2024-01-01\n"}
    dated = {"CITATION.cff": "version: 2.1.4\ndate-released: 2025-02-02\n"}
    yield (
        "a citation that got only its date",
        bumped(cited, releases, ["package.json"], {"CITATION.cff": "value"}, dated),
    )
    lock = '{{\n"version": "{}",\n"packages": {{"": {{\n  "version": "{}"\n}}}}}}\n'
    locked = {"package.json": places["package.json"], "package-lock.json": lock.format("<>", "<>")}
    half = {"package-lock.json": lock.format("2.2.0", "2.1.4")}
    yield (
        "a lock file that was half bumped",
        bumped(locked, releases, ["package.json"], {"package-lock.json": "value"}, half),
    )
    unrelated = {"net.py": "retries = <>\n", "style.css": "columns: <>;\n"}
    yield "a small number that two lines were born with", bumped(unrelated, ("3", "4"), ["net.py"], {})
    packages = {
        f"packages/{name}/package.json": f'{{\n"name": "{name}",\n"version": "<>"\n}}\n' for name in ("ant", "bee")
    }
    yield "packages that were born with one version", bumped(packages, ("1.0.0", "1.0.1"), list(packages)[:1], {})
    first, second = packages
    yield "packages that are released together", bumped(packages, ("1.0.0", *releases), [first], {second: "value"})
    services = {f"services/{name}{n}/settings.py": 'API_VERSION = "<>"\n' for name in NAMES for n in range(3)}
    leader, *left = services
    yield "a release that leaves many files", bumped(services, releases, [leader], dict.fromkeys(left, "value"))


def copies():
    steps = [f"    check_{name}(request, session, strict=True)" for name in NAMES]

    def block(count):
        return "def prepare(request, session):\n" + "\n".join(steps[:3] + steps[12 - count :] + steps[3:6]) + "\n"

    for one, other in (
        ("a/steps.py", "b/steps.py"),
        ("deploy/role.yml", "chart/templates/role.yml"),
        ("get.py", "put.py"),
    ):
        history = [{one: block(count), other: block(count)} for count in (0, 1, 2)]
        yield f"a copy of {one}", Example(history, {one: block(3)}, {other: "copy"})
        changed = {one: block(2).replace("sort_key(request", "sort_key(answer")}
        yield f"a rewritten line of {one}", Example(history, changed, {other: "copy"})
        late = [{one: block(0)}, {other: block(0)}, {one: block(1)}, {other: block(1)}]
        yield f"a later copy of {one}", Example(late, {one: block(2)}, {other: "copy"})
        half = {one: "import log\n\n\n" + block(3), other: "import log\n\n\n" + block(2)}
        yield f"a copy of {one} that got one edit of two", Example(history, half, {other: "copy"})

    def importing(*modules):
        start = "import os\n" + lines("import <>", modules) + "import sys\n\n"
        return {"a.py": start + "run_server()\n", "b.py": start + "migrate()\n"}

    history = [importing(*NAMES[:count]) for count in range(3)]
    yield "files that import the same", Example(history, {"a.py": importing(*NAMES[:3])["a.py"]}, {})
    apart = [{"get.py": block(0), "put.py": block(0)}, *({"get.py": block(count)} for count in (1, 2, 3))]
    yield (
        "copies that are edited apart",
        Example(apart, {"get.py": block(3).replace("line_width(r", "line_width(x")}, {}),
    )


def packages():
    def chart(count):
        template = lines("<>: {{ .Values.x }}", NAMES[:count])
        return {"shop/templates/pod.yaml": template, "shop/Chart.yaml": f"name: shop\nversion: 1.0.{count}\nnote: a\n"}

    history, template = [chart(count) for count in range(1, 11)], {"shop/templates/pod.yaml": "other: 1\n"}
    yield "a chart's version", Example(history, template, {"shop/Chart.yaml": "raised"})
    noted = {"shop/Chart.yaml": chart(10)["shop/Chart.yaml"].replace("note: a", "note: b")}
    yield "a chart's note", Example(history, template | noted, {"shop/Chart.yaml": "raised"})

    def at_the_till(files):
        return {path.replace("shop", "till"): text for path, text in files.items()}

    apart = [each for files in history for each in (files, at_the_till(files))]
    missed = {"shop/Chart.yaml": "raised", "till/Chart.yaml": "raised"}
    yield "two charts' versions", Example(apart, template | at_the_till(template), missed)
    for manifest, asked, lock, locked, old, new in (
        ("go.mod", "require x.io/log v1.2.0\n", "go.sum", "x.io/log v1.2.0 h1:a=\n", "1.2.0", "1.3.0"),
        (
            "package.json",
            '{"dependencies": {"pino": "^8.0.0"}}',
            "yarn.lock",
            'pino@^8.0.0:\n  version "8.4.0"\n',
            "8.0",
            "8.1",
        ),
        (
            "crates/a/Cargo.toml",
            '[dependencies]\nlog = "1.0"\n',
            "crates/a/Cargo.lock",
            '[[package]]\nname = "log"\nversion = "1.0.9"\n',
            "1.0",
            "1.1",
        ),
    ):
        yield (
            f"a request in {manifest}",
            Example([{manifest: asked}, {lock: locked}], {manifest: asked.replace(old, new)}, {lock: "lock"}),
        )
    files = {"tests/e2e/go.mod": "require x.io/log v1.2.0\n", "tests/e2e/go.sum": "x.io/log v1.2.0 h1:a=\n"}
    yield "a lock file that moved on", edited(files, "tests/e2e/go.sum", "1.2.0", "1.3.0", {"tests/e2e/go.mod": "lock"})


_SORTS = (lists, names, pages, imports, quotes, defaults, values, copies, packages)
EXAMPLES = {name: each for sort in _SORTS for name, each in sort()}
