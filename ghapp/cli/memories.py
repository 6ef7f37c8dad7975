"""Catch up on the default branch's history, then list the memories as they stand in the checkout."""

import argparse
import json

from ghapp.cli.common import add_workspace_arguments, catch_up, open_workspace, output_style, path_locator
from ghapp.engine.drift import excusing_old_differences
from ghapp.memory.verification import verify
from ghapp.render.json import verified_json
from ghapp.render.listing import memory_listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print an array of memory JSON")


def run(arguments: argparse.Namespace) -> int:
    with open_workspace(arguments) as workspace:
        learned = catch_up(workspace)
        checkout = workspace.checkout()
        renamed = workspace.repository.renames(learned, checkout.object_id)
        memories = [verify(memory, checkout, renamed) for memory in workspace.store.recent()]
        memories = excusing_old_differences(workspace.store, workspace.repository.tree(learned), memories)
        locate = path_locator(workspace.repository.work_tree)
    if arguments.json:
        print(json.dumps([verified_json(verified) for verified in memories]))
    else:
        print("\n".join(memory_listing(memories, output_style(), locate)))
    return 0
