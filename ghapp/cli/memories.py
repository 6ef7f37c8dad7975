"""List one memory for each rule, and all that were stated, the best first, as they stand in the checkout."""

import argparse
import json
import os
from pathlib import Path

from ghapp.cli.common import add_workspace_arguments, catch_up, open_workspace, output_style, path_locator, tell
from ghapp.engine.checklist import checklist_for
from ghapp.engine.config import valid_rules
from ghapp.engine.overview import in_order, rules_in_force, shortlisted
from ghapp.engine.whole_tree import excusing_old_differences
from ghapp.errors import LockstepError
from ghapp.memory.model import Kind, Memory
from ghapp.memory.ranking import closeness
from ghapp.memory.redaction import without_code
from ghapp.memory.search import Search, labels_of
from ghapp.memory.verification import verify
from ghapp.render.json import verified_json
from ghapp.render.listing import NO_MEMORIES, checklist_listing, memory_listing
from ghapp.review.strength import is_worth_listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument("paths", nargs="*", metavar="PATH", help="only those about one of these files or folders")
    parser.add_argument(
        "--search", default="", metavar="WORDS", help="the checklist for a task, and the memories with all its words"
    )
    parser.add_argument("--kind", choices=[kind.value for kind in Kind], help="only those of this kind")
    parser.add_argument("--all", action="store_true", help="also the weak ones, and those that repeat another")
    parser.add_argument("--json", action="store_true", help="print an array of memory JSON, the weak ones too")


def run(arguments: argparse.Namespace) -> int:
    with open_workspace(arguments) as workspace:
        learned, store, root = catch_up(workspace), workspace.store, workspace.repository.work_tree
        asleep = {memory.id: without_code(memory) for memory in store.sleeping()}
        checkout = workspace.checkout()
        rules = rules_in_force(store, valid_rules(checkout, tell))
        everything = [*store.recent(), *rules, *asleep.values()]
        paths = {_from_root(path, root) for path in arguments.paths}
        matching = _matching(everything, Search(arguments.search, kind=arguments.kind or ""), paths)
        listed = matching if arguments.json else in_order(store, matching)
        shown = listed if arguments.json or arguments.all else shortlisted(store, listed)
        brief = {one.id: one for one in shown}
        # A repeat may be the one memory that shows what is out of step.
        listed = [brief.get(one.id, one) for one in listed if one.id in brief or is_worth_listing(one)]
        renamed = workspace.repository.renames(learned, checkout.object_id)
        memories = [verify(memory, checkout, renamed) for memory in listed]
        memories = excusing_old_differences(workspace.repository, store, memories)
        if arguments.search.strip() and not arguments.json:
            checklist = checklist_for(arguments.search, workspace.repository, checkout, learned)
            for line in checklist_listing(checklist, output_style(), path_locator(root)):
                print(line)
    memories = [seen for seen in memories if seen.memory.id in brief or seen.out_of_step]
    if arguments.json:
        print(json.dumps([verified_json(seen) | {"sleeping": seen.memory.id in asleep} for seen in memories]))
    elif matching:
        left_out = len(matching) - len(memories)
        print("\n".join(memory_listing(memories, output_style(), path_locator(root), left_out, asleep)))
    else:
        print(f"No memory matches, among {len(everything):,}." if everything else NO_MEMORIES)
    return 0


def _matching(memories: list[Memory], search: Search, paths: set[str]) -> list[Memory]:
    if labels := search.labels():
        memories = [memory for memory in memories if labels_of(memory) >= labels]
    if paths and "." not in paths:
        memories = [memory for memory in memories if closeness(memory, paths)]
    return memories


def _from_root(written: str, root: Path | None) -> str:
    """A path that exists from here means that file, as it does for git. Any other is taken from the root."""
    path = Path(written).resolve()
    if root and path.is_relative_to(root) and (os.path.lexists(path) or Path(written).is_absolute()):
        return path.relative_to(root).as_posix()
    if Path(written).is_absolute() or os.path.normpath(written).split("/")[0] == "..":
        raise LockstepError(f"{written} is outside the repository. Give a path from its root, such as docs/.")
    return os.path.normpath(written)
