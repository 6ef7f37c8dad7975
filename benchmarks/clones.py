"""The public repositories that the benchmarks on memories read, at pinned commits."""

import argparse
import sys
from itertools import chain
from pathlib import Path

from ghapp.git.repository import Repository

PINNED = {
    "BurntSushi/ripgrep": "3fce3b5bb0236da2df6d99672afb8a719642eca7",
    "argoproj/argo-helm": "af0a9310bacbaa4636018dfe22c801a6d33a5c43",
    "fastify/fastify": "83e69762aff047940b376fc2a266d143499ef727",
    "fluxcd/flux2": "da2d22d3690191a315822612085f424e4133b06a",
    "pallets/flask": "2ac89889f4cc330eabd50f295dcef02828522c69",
    "prometheus/node_exporter": "a7dcc3a01545180d4f2087db70994cbc3abfed13",
    "pypa/pip": "6d309205789d368b2749d93fd6193d584811efd5",
    "redis/redis": "4f8cdc2a1ea53e42955af758aabffee67cb455dd",
    "rubocop/rubocop": "3a42c622171794510e03999c8d55129b73c5dc8f",
    "square/okhttp": "1682d9bac8c03dffde2969b0b74d47649d0dbb52",
}
# Applications, which rules are tuned on too.
APPS = {
    "louislam/uptime-kuma": "6398a9581d1c3c427a7536559f47ccf45dac08b4",
    "miniflux/v2": "106cdd09e1557222303f3ed1376e1dadf0638621",
    "oauth2-proxy/oauth2-proxy": "14af2951e562c9573c72c433732ceee83aea3282",
    "runatlantis/atlantis": "078d0a82081e8a2b1645268c5f5bfec578246fa9",
    "starship/starship": "6f33dcec91b758ccbae4ed850eaa6feabff798f9",
}
# For measuring only. Write no rule from what these show.
SET_ASIDE = {
    "cli/cli": "44ee17760709bedf1cad7e452e61751489b81a33",
    "detekt/detekt": "dbfb8423263b79c3d035a21d110b10bf4ba02cfe",
    "jekyll/jekyll": "202df571314ba1d18e9fccd81d12aaad4a703c38",
    "jqlang/jq": "579e6f76cffd7643ba4002a2c3618a5ea710589a",
    "mealie-recipes/mealie": "b5643a9399465d8b4ea339e7a6639df2d697741b",
    "sharkdp/bat": "2ba8db9c14e5794572f5ea338c2b90404c9769cb",
}
# Read only when named: they show how the results carry over to other repositories.
FURTHER = {
    "axios/axios": "23a25af0688d1db2c396deb09229d2271cc24f6c",
    "babel/babel": "1da3cfa1a25503c7ecba7304f8738933e6d16dca",
    "encode/httpx": "ae1b9f66238f75ced3ced5e4485408435de10768",
    "git/git": "1a3e64c6c4a623626ff0687008732a8e007e2a1c",
    "google/gson": "9835b6f90192f79cdf5300c528fc6212455fb6c1",
    "prometheus-community/helm-charts": "cf408a290aec489277a94450bb3511432477a53a",
    "vitejs/vite": "a98c8d95d552c6fa98ab66fb810f5b39ad5abf49",
}


def add_clones_argument(parser):
    parser.add_argument(
        "--clones",
        type=Path,
        required=True,
        metavar="DIR",
        help="holds each `git clone --mirror` as NAME, NAME.git, OWNER/NAME or OWNER+NAME/repo",
    )


def parser_for(description, repositories):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_clones_argument(parser)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print each case that went wrong")
    parser.add_argument(
        "repositories",
        nargs="*",
        default=list(repositories),
        metavar="OWNER/NAME[@COMMIT]",
        help="default: %(default)s",
    )
    return parser


def find_clone(clones, name):
    short = name.rpartition("/")[2]
    places = [clones / place for place in (name, f"{name.replace('/', '+')}/repo", short, f"{short}.git")]
    if path := next(filter(Path.is_dir, places), None):
        return path
    sys.exit(f"No clone of {name}. Run: git clone --mirror https://github.com/{name} {places[-1]}")


def each_clone(arguments):
    """Yields the name, the open repository and the pinned commit."""
    for written in arguments.repositories:
        name, _, commit = written.partition("@")
        with Repository(find_clone(arguments.clones, name)) as repository:
            yield name, repository, repository.commit(commit or (PINNED | APPS | SET_ASIDE | FURTHER).get(name, "HEAD"))


def percent(part, whole, digits=2):
    return f"{100 * part / whole:.{digits}f}%" if whole else "-"


def print_table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
