"""What the terms of a rule or a convention may be, and which files they name."""

import re
from itertools import takewhile

from msgspec.structs import replace

from ghapp.errors import LockstepError
from ghapp.memory.model import TERM_NAMES, Terms
from ghapp.text.document import Tree
from ghapp.text.globs import matches
from ghapp.text.patterns import groups_in, literal, pattern_mistake
from ghapp.text.secrets import credential_in

MAX_GLOB_LENGTH = 300
_MAX_SUBJECT_LENGTH = 200
_PIECE = re.compile(r"(?s)(?:^|(?<=/))\*\*(?:/|$)|\*+|\[[!^]?.[^\]]*\]|.")


def is_text(written: str) -> bool:
    """Bytes that were not UTF-8 come as surrogates."""
    return "\0" not in written and not any("\ud800" <= letter <= "\udfff" for letter in written)


def tidy_glob(written: str) -> str:
    glob = written.strip()
    return glob.replace("./", "/", 1) if glob.startswith(("./", "!./")) else glob


def glob_mistake(written: str) -> str:
    """The rest of a sentence about what is wrong with a glob, if anything is."""
    if len(glob := tidy_glob(written)) > MAX_GLOB_LENGTH:
        return f"is longer than {MAX_GLOB_LENGTH} characters. Use wildcards"
    if "\\" in glob:
        return "has a backslash. Put / between folders, and write a literal * as [*]"
    if glob.startswith(("\u201c", "\u2018")):
        return "has curly quotes. Use straight ones"
    if any("}" in rest and "," in rest.partition("}")[0] for rest in glob.split("{")[1:]):
        return "has a {a,b} list, which .gitignore patterns lack. Write a pattern for each"
    if {".", ".."} & set(glob.split("/")) or not glob.removeprefix("!").strip("/"):
        return "names no file. Write a path from the repository's root"
    return ""


def checked_terms(terms: Terms) -> Terms:
    """The terms with their globs tidied. Raises an error that names the first mistake."""
    for name in TERM_NAMES:
        if (written := getattr(terms, name)) and (mistake := _mistake_in(name, written)):
            raise LockstepError(f"the pattern in `{name}` {mistake}")
    if bool(terms.when) != bool(terms.then):
        raise LockstepError("a rule needs both `when` and `then`: which files change, and which must change with them.")
    if terms.when and (terms.applies_to or terms.forbid):
        raise LockstepError("`applies_to` and `forbid` do not go with `when` and `then`. State them separately.")
    if terms.where and not terms.has_check:
        raise LockstepError("`where` only picks lines. Add `require` or `forbid` to say what holds for them.")
    return replace(terms, **{name: tidy_glob(getattr(terms, name)) for name in ("when", "then", "applies_to")})


def _mistake_in(name: str, written: str) -> str:
    if not is_text(written):
        return "holds bytes that are not text. Write it in UTF-8."
    if name in ("require", "forbid", "where"):
        mistake = pattern_mistake(written)
    elif written.strip().startswith("!"):
        mistake = "starts with !. Name the files that it is for."
    else:
        mistake = f"{flaw}." if (flaw := glob_mistake(written)) else ""
    if not mistake and (kind := credential_in(written)):
        return f"seems to hold {kind}. Memories are shown to every reader: leave it out."
    return mistake


def in_words(terms: Terms) -> str:
    """For a rule or a convention that came without a sentence."""
    if terms.when:
        line = f", with a line that matches `{terms.require}`" if terms.require else ""
        lines = f"lines with `{terms.where}` in " if terms.where else ""
        return f"A change to {lines}`{terms.when}` comes with a change to `{terms.then}`{line}."
    asks = [
        f"{verb} `{term}`" for verb, term in (("must match", terms.require), ("must not match", terms.forbid)) if term
    ]
    what = f"Lines with `{terms.where}`" if terms.where else "Files"
    return f"{what} in `{terms.applies_to}` {' and '.join(asks)}."


def subject_for(terms: Terms) -> str:
    subject = f"{terms.when} needs {terms.then}" if terms.when else f"{terms.require or terms.forbid} in {terms.scope}"
    return subject.removeprefix(" in ")[:_MAX_SUBJECT_LENGTH]


def fixed_folder(glob: str) -> str:
    """The deepest folder that holds everything which the glob can match; the root is empty."""
    folders = glob.strip("/").split("/")[:-1]
    return "".join(f"{name}/" for name in takewhile(lambda name: not has_wildcard(name), filter(None, folders)))


def may_apply_in(glob: str, path: str) -> bool:
    """Whether the glob names the path, or could name a file in it, if it is a folder that may not exist yet."""
    parts, names = glob.strip("/").split("/"), path.split("/")
    leads_through = len(names) < len(parts) or "**" in parts[: len(names)]
    could_be_folder = "." not in names[-1][1:]
    start = "/" + "/".join(takewhile(lambda part: part != "**", parts[: len(names)]))
    return matches(glob, path) or (
        could_be_folder and (matches(glob, f"{path}/") or (leads_through and matches(start, path)))
    )


def has_wildcard(glob: str) -> bool:
    return any(sign in glob for sign in "*?[")


def glob_for(path: str) -> str:
    """Names just this path, as in Next.js's `[id].tsx`."""
    return "".join(f"[{letter}]" if letter in "*?[" else letter for letter in path)


def files_matching(glob: str, tree: Tree) -> list[str]:
    folder = fixed_folder(glob)
    ending = "" if glob.endswith("/") else glob[max(map(glob.rfind, "*?]/")) + 1 :]  # it spares most of the matching
    return [path for path in tree.paths() if path.startswith(folder) and ending in path and matches(glob, path)]


def then_for(terms: Terms, path: str) -> str:
    """`then`, with each `*` and `**/` replaced by what the same one of `when` matched in the path."""
    when = terms.when.strip("/")
    pieces = _PIECE.findall(when)
    anywhere = "" if "/" in terms.when.rstrip("/") else "(?:.*/)?"
    matched = groups_in(f"{anywhere}{''.join(map(_as_pattern, pieces))}(?:/.*)?", path)
    stars = filter(None, map(_star, pieces))
    taken: dict[str, list[str]] = {"*": [], "**/": []}
    for star, text in zip(stars, matched, strict=False):
        taken[star].append(glob_for(text))
    bound = "".join(
        taken[star].pop(0) if (star := _star(piece)) and taken[star] else piece for piece in _PIECE.findall(terms.then)
    )
    return f"/{bound}" if "/" in terms.then.rstrip("/") and "/" not in bound.rstrip("/") else bound


def _star(piece: str) -> str:
    """A `**` at the end means anything in the folder, and stands for nothing."""
    return piece if piece in ("*", "**/") else ""


def _as_pattern(piece: str) -> str:
    if piece.startswith("*"):
        return {"*": "([^/]*)", "**/": "((?:[^/]+/)*)"}.get(piece, ".*")
    return "[^/]" if piece == "?" or len(piece) > 1 else literal(piece)
