"""One change, prepared for learning."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from ghapp.history.values.evidence import Evidence, FileEvidence, Place
from ghapp.memory.changes import SWEEPING_FILES, Change, is_revert
from ghapp.text.diff import FileChange
from ghapp.text.document import Document
from ghapp.text.rewrites import Rewrite, rewrites_of

ReadBlob = Callable[[str], Document | None]


class EditedFile:
    def __init__(self, change: FileChange, evidence: FileEvidence) -> None:
        self.change = change
        self.evidence = evidence
        self.arrived: list[Place] = []  # those of its known places that may stand on a line which the change wrote

    @cached_property
    def rewrites(self) -> dict[int, Rewrite]:
        return rewrites_of(self.change)


class Observation:
    """Making one applies the change's renames and deletions to the evidence."""

    def __init__(self, evidence: Evidence, change: Change, position: int, read: ReadBlob) -> None:
        self.evidence = evidence
        self.position = position
        self.read = lru_cache(4)(read)  # history seldom returns to a blob
        self.teaches = len(change.files) <= SWEEPING_FILES and not is_revert(change.message)
        self.commit = change.ref.commit
        evidence.changes.put(str(position), change.ref)

        departed = {}
        for file in change.files:
            if file.old_path and file.old_path != file.new_path and (known := evidence.files.get(file.old_path)):
                evidence.remove(known)
                departed[file.old_path] = known
        self.files: list[EditedFile] = []
        self.deleted: list[EditedFile] = []
        for file in change.files:
            known = departed.get(file.old_path or "")
            if file.new_path:
                if known:
                    evidence.restore_as(known, file.new_path)
                self.files.append(EditedFile(file, evidence.edit(file.new_path)))
                self.files[-1].evidence.blob = file.new_blob
            elif known:
                self.deleted.append(EditedFile(file, known))
