"""Whether a cited value is telling enough to link places on."""

import re

from ghapp.memory.model import Citation
from ghapp.memory.topics import topic_of
from ghapp.text.files import has_generated_name, is_manifest
from ghapp.text.values import in_one_literal, is_distinctive, is_number

COMMENTING = 0.85
HINTING = 0.55
_PIN = re.compile(r"\w(@v?|[=~>]=)$|^(- )?(uses|rev):")


def holds_distinctive_data(citation: Citation) -> bool:
    """A rare number or string, and not a name in code, which has many uses and a compiler or tests to watch them."""
    value, end = citation.value, citation.column + len(citation.value)
    is_data = is_number(value) or in_one_literal(citation.text, citation.column, end) or end == len(citation.text)
    return is_data and is_distinctive(value)


def pins_a_dependency(citation: Citation) -> bool:
    """Such lines stand by the hundred in one repository, so some are bound to have the same version."""
    if has_generated_name(citation.path) or _PIN.search(citation.text[: citation.column]):
        return True
    is_own_version = topic_of(citation).is_own and not any("dependenc" in line.lower() for line in citation.scope)
    return is_manifest(citation.path) and not is_own_version
