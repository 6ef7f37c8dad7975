"""Git itself applies each patch, as copied from the rendered Markdown."""

import base64
import os
import subprocess
import zlib
from random import Random

from markdown_it import MarkdownIt

from ghapp.render.fix_offers import Fixes, offer
from ghapp.render.patches import FixedFile, git_patch
from ghapp.text.encoding import decode_path, encode_path
from tests.fake_github.git import environment

NAMES = ["plain", "with space", 'quo"te\\', "tab\tand\nline", "café", decode_path(b"\xff"), "x b/y", "```"]
PLAIN = ["", "a", "b", "\tindented ", "```", "-- x", "++ y", "@@ -1 +1 @@", "café", "</details>"]
ODD = [*PLAIN, "/lgtm", "\u202e", "\f", "lone\rreturn", "x" * 1500]


def shown(files):
    markdown = offer(Fixes(files, len(files), []), can_commit=False, by_bot=False)
    return [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"], markdown


def random_file(random, name):
    words = random.choice([PLAIN, PLAIN, ODD])
    old = random.choices(words, k=random.choice([1, 3, 40]))
    new = list(old)
    for _ in range(random.randint(1, 4)):
        start = random.randint(0, len(new))
        new[start : start + random.randint(0, 2)] = random.choices(words, k=random.randint(0, 2))
    encoding = random.choice(["utf-8"] * 4 + ["utf-8-sig", "utf-16", "latin-1"])
    end = random.choice(["\n", "\n", "\n", "\r\n"])
    last = random.choice([end, end, ""])
    return FixedFile(name, *("".join([end.join(lines), last]).encode(encoding, "replace") for lines in (old, new)))


def test_any_edit_of_any_file_is_applied_byte_for_byte(tmp_path):
    random, forms = Random(1), set()
    for _ in range(12):
        files = [random_file(random, f"{number}{name}") for number, name in enumerate(NAMES * 3)]
        files = [file for file in files if file.old != file.new] + [FixedFile("emptied", b"gone\r\n", b"")]
        paths = [tmp_path / os.fsdecode(encode_path(file.path)) for file in files]
        for path, file in zip(paths, files, strict=True):
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(file.old)
        [patch], _ = shown(files)
        command = ["git", "apply", "--whitespace=nowarn"]
        subprocess.run(
            command,
            input=patch.rstrip().encode(),
            cwd=tmp_path,
            env=environment(),
            check=True,
        )
        assert [path.read_bytes() for path in paths] == [file.new for file in files]
        forms |= {form for form in ("\n@@ ", "GIT binary patch", "No newline") if form in patch}
    assert len(forms) == 3


def test_a_credential_beside_the_fix_is_in_no_form_of_the_patch():
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    old = f'TOKEN = "{secret}"\nVERSION = "1.0"\n'.encode()
    patch = git_patch([FixedFile("settings.py", old, old.replace(b"1.0", b"1.1"))])
    rows = patch.partition("\ndelta ")[2].partition("\n\n")[0].split("\n")[1:]
    delta = zlib.decompress(b"".join(base64.b85decode(row[1:]) for row in rows))
    assert b'VERSION = "1.1"' in delta and secret.encode() not in delta and secret not in patch


def test_a_patch_that_does_not_fit_is_not_cut_short():
    patches, markdown = shown([FixedFile("long", b"old\n" * 9000, b"new\n" * 9000)])
    assert patches == [] and "lockstep check --fix" in markdown
