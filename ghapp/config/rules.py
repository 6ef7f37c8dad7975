"""The entries of `rules`, as memories."""

from ghapp.config.model import CONFIG_PATH, Config, Rule
from ghapp.memory.ids import configured_id
from ghapp.memory.model import Citation, Memory, Origin, Source
from ghapp.memory.terms import in_words, subject_for


def configured(config: Config, path: str = CONFIG_PATH) -> list[Memory]:
    """They are never stored: each branch has its own. `path` is the file as the repository spells it."""
    return list({memory.id: memory for memory in (_memory(rule, path) for rule in config.rules)}.values())


def _memory(rule: Rule, path: str) -> Memory:
    terms = rule.terms
    return Memory(
        id=configured_id(terms, "" if terms.has_check else rule.message),
        kind=terms.kind,
        subject=subject_for(terms),
        fact=rule.message or in_words(terms),
        citations=(Citation(path),),
        category="synchronization" if terms.when else "convention",
        source=Source(Origin.PERSON, agent="", person=CONFIG_PATH),
        terms=terms,
    )
