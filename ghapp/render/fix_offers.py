"""What the check and our answers say about exact fixes."""

from enum import Enum
from typing import NamedTuple

from ghapp.render.links import Links
from ghapp.render.markdown import code, counted, details, fence, message, paragraphs
from ghapp.render.patches import FixedFile, git_patch
from ghapp.render.sections import size
from ghapp.review.verdict import Finding

_MAX_PATCH_BYTES = 40_000  # which leaves room in a comment for the answers to other commands
_NAMED_SKIPS = 5

NOTHING_TO_FIX = "Nothing was committed: the last review has no open finding with an exact fix."
CLOSED = "Nothing was committed: this pull request is closed."
MOVED = (
    "Nothing was committed: the branch has moved on from the commit that was reviewed. "
    "Ask again once the newest commit has its check."
)
NEEDS_WRITER = "Nothing was committed: the branch is in this repository, so a fix needs write access."
_BOT = (
    "⚠️ A bot opened this pull request. Dependabot and Renovate stop rebasing a branch once someone else commits to it, "
    "and drop that commit when they are told to start afresh."
)


class Fixes(NamedTuple):
    files: list[FixedFile]
    places: int
    skipped: list[tuple[Finding, str]]  # with the reason


class Obstacle(Enum):
    OFF = "this server makes no commits. Its operator can turn them on with `LOCKSTEP_FIX_COMMITS`."
    NO_FORK = "the fork was deleted."
    CLOSED_FORK = "the fork does not allow edits by maintainers. Only a personal fork can, in this page's sidebar."
    FORK = "GitHub did not let the App write to the fork."
    PROTECTED = "the branch is protected."
    WORKFLOW = "the fix edits a workflow, and the App does not have the permission `workflows: write`."
    PERMISSION = "the installation has not granted the App the permission `contents: write`."
    FILE_NAME = "a file's name is not UTF-8, which GitHub's API needs."
    OTHER = "GitHub refused the commit."


def button(identifier: str) -> dict[str, str]:
    return {"label": "Commit the fixes", "description": "Add one commit with the exact fixes", "identifier": identifier}


def offer(fixes: Fixes, *, can_commit: bool, by_bot: bool) -> str:
    """For the check, below its summary."""
    if not fixes.files:
        return ""
    opening = f"Lockstep knows the exact fix for {counted(fixes.places, 'place')}."
    if can_commit:
        opening += " Press **Commit the fixes** above, or comment `/lockstep fix`."
    return paragraphs(opening, _BOT if by_bot else "", _skipped(fixes), _patch(fixes))


def commit_message(fixes: Fixes, login: str, pull: int, trailer: str) -> str:
    """It quotes nothing from the repository, since words in a commit message can close issues and skip CI."""
    subject = f"Bring {counted(fixes.places, 'missed place')} in step"
    return paragraphs(subject, f"Requested by @{login} in #{pull}.", trailer)


def committed(commit: str, links: Links, *, by_bot: bool, fixes: Fixes | None = None) -> str:
    return paragraphs(
        f"Committed the fixes as {links.commit(commit)}.", _BOT if by_bot else "", _skipped(fixes) if fixes else ""
    )


def nothing_to_fix(fixes: Fixes) -> str:
    return paragraphs(NOTHING_TO_FIX, _skipped(fixes))


def not_committed(obstacle: Obstacle, fixes: Fixes, *, by_bot: bool, github_said: str = "") -> str:
    opening, quoted = f"Nothing was committed: {obstacle.value}", github_said and f"> {message(github_said)}"
    return paragraphs(opening, quoted, _BOT if by_bot else "", _skipped(fixes), _patch(fixes))


def _patch(fixes: Fixes) -> str:
    patch = fence(git_patch(fixes.files).removesuffix("\n").split("\n"), "diff")
    if size(patch) > _MAX_PATCH_BYTES:
        return "The patch is too large to show. Run `lockstep check --fix` on the branch."
    return details("A patch for <code>git apply</code>", patch)


def _skipped(fixes: Fixes) -> str:
    named = fixes.skipped[:_NAMED_SKIPS]
    lines = [f"- {code(f'{each.missed.path}:{each.missed.line}')}: {message(reason)}." for each, reason in named]
    if more := len(fixes.skipped) - len(named):
        lines.append(f"- … and {more:,} more.")
    return paragraphs("Left for you to edit:", "\n".join(lines)) if lines else ""
