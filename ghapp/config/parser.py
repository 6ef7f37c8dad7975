"""Reads lockstep.yml strictly.

It works on YAML's nodes rather than loaded values: they know their line, and `off` is still a word.
"""

import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ghapp.config.model import Config, ConfigError, Mode, Rule, Sensitivity
from ghapp.errors import LockstepError
from ghapp.memory.model import TERM_NAMES, Kind, Terms
from ghapp.memory.terms import checked_terms, glob_mistake, tidy_glob
from ghapp.text.encoding import has_undecoded_bytes

MAX_DEPTH = 8
MAX_ALIASES = 100
MAX_LIST_LENGTH = 500
MAX_MESSAGE_LENGTH = 2000
MAX_COMMENTS = 50

_Value = TypeVar("_Value")
_RULE_KEYS = (*TERM_NAMES, "message")
_NULL = "tag:yaml.org,2002:null"
_SWITCH = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_QUOTE_PATTERNS = 'A pattern that starts with * or ! needs quotes, as in "*.lock".'


def parse_config(text: str) -> Config:
    root = _compose(text)
    if root is None or _is_empty(root):
        return Config()
    if not isinstance(root, MappingNode):
        raise _error(root, f"expected settings such as `mode: comment`, not {_describe(root)}.")
    settings: dict[str, Any] = {}
    for key, value in root.value:
        if not isinstance(key, ScalarNode) or key.value not in _READERS:
            raise _error(key, f"{_describe(key)} is not a setting. {_suggestion(key, _READERS, 'The settings are')}")
        if key.value in settings:
            raise _error(key, f"{key.value} is set twice. Keep one.")
        settings[key.value] = _READERS[key.value](value, key.value)
    config = Config(**settings)
    if unused := {rule.terms.kind for rule in config.rules} - config.kinds:
        rules = next(value for key, value in root.value if key.value == "rules")
        raise _error(rules, f"these rules would never be used. Add {' and '.join(sorted(unused))} to `kinds`.")
    if config.holdout and config.fail_check:
        holdout = next(key for key, _ in root.value if key.value == "holdout")
        raise _error(holdout, "holdout cannot be used with fail_check, as held-out changes would pass. Remove one.")
    return config


def _compose(text: str) -> Node | None:
    try:
        _check_limits(text)
        root: Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise ConfigError("this line has a control character. Remove it, and save the file as UTF-8.", line) from None
    except (ValueError, OverflowError):
        raise ConfigError("an escape or a directive is out of range. Remove it.") from None
    return root


def _check_limits(text: str) -> None:
    depth = aliases = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        line = event.start_mark.line + 1 if event.start_mark else 0
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        aliases += isinstance(event, yaml.AliasEvent)
        if depth > MAX_DEPTH:
            raise ConfigError(f"this is nested more than {MAX_DEPTH} levels deep. No setting needs that.", line)
        if aliases > MAX_ALIASES:
            raise ConfigError(f"there are more than {MAX_ALIASES} aliases. Write the values out.", line)
        if has_undecoded_bytes(getattr(event, "value", "")):  # in a comment they do no harm
            raise ConfigError("this line is not UTF-8. Save the file as UTF-8.", line)
        if getattr(event, "tag", None):
            raise ConfigError(f"YAML reads this ! as a tag. {_QUOTE_PATTERNS}", line)


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> ConfigError:
    """An unclosed quote or a key without a colon is noticed late: blame the line where it starts."""
    explanation = " ".join(filter(None, (error.context, error.problem)))
    starts_earlier = "while scanning" in explanation or "flow" in explanation
    mark = (starts_earlier and error.context_mark) or error.problem_mark
    line = min(mark.line + 1, text.count("\n") + 1) if mark else 0
    if "alias" in explanation or "tag" in explanation:
        advice = _QUOTE_PATTERNS
    elif "'\\t'" in explanation:
        advice = "Use spaces, not tabs."
    elif "\u00a0" in text:
        advice = "The file has a no-break space, which YAML does not take for a space. Retype it."
    else:
        advice = "Check its indentation, colons and quotes."
    return ConfigError(f"this is not valid YAML ({explanation[:200]}). {advice}", line)


def _one_of(choices: Mapping[str, _Value], shown: Collection[str] = ()) -> Callable[[Node, str], _Value]:
    def read(node: Node, key: str) -> _Value:
        if isinstance(node, ScalarNode) and (word := node.value.strip().lower()) in choices:
            return choices[word]
        advice = _suggestion(node, shown or choices, "The choices are")
        raise _error(node, f"{key} cannot be {_describe(node)}. {advice}")

    return read


def _comment_count(node: Node, key: str) -> int:
    if isinstance(node, ScalarNode) and re.fullmatch("[0-9]{1,3}", node.value) and int(node.value) <= MAX_COMMENTS:
        return int(node.value)
    raise _error(node, f"{key} cannot be {_describe(node)}. Use a whole number from 0 to {MAX_COMMENTS}.")


def _branch(node: Node, key: str) -> str:
    name = (
        node.value.strip().removeprefix("refs/heads/") if isinstance(node, ScalarNode) and not _is_empty(node) else ""
    )
    if not name or re.search(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|^[-/.]|/\.|[/.]$|\.lock$", name):
        raise _error(node, f"{key} cannot be {_describe(node)}. Name one branch, such as `develop`.")
    return name


def _share(node: Node, key: str) -> float:
    written = re.fullmatch(r"([0-9]*\.?[0-9]+) ?(%?)", node.value[:60]) if isinstance(node, ScalarNode) else None
    if written and (share := float(written[1]) / (100 if written[2] else 1)) <= 1:
        return share
    raise _error(node, f"{key} cannot be {_describe(node)}. Use a share from 0 to 1, such as 0.2 or 20%.")


def _items(node: Node, key: str) -> list[Node]:
    """A list's entries. One whose entries are all commented out is empty."""
    if _is_empty(node):
        return []
    if not isinstance(node, SequenceNode):
        raise _error(node, f"{key} must be a list, not {_describe(node)}. Write [a, b], or each entry after `- `.")
    if len(node.value) > MAX_LIST_LENGTH:
        raise _error(node, f"{key} has more than {MAX_LIST_LENGTH} entries. Use wildcards or folders.")
    return list(node.value)


def _kinds(node: Node, key: str) -> frozenset[Kind]:
    if not (items := _items(node, key)):
        raise _error(node, f"{key} is empty. Remove it to use every kind, or set `mode: off`.")
    return frozenset(_kind(item, "a kind") for item in items)


def _pattern(node: Node, key: str) -> str:
    if not isinstance(node, ScalarNode) or _is_empty(node):
        raise _error(node, f'{key} needs a pattern here, such as "docs/*.md", not {_describe(node)}.')
    if mistake := glob_mistake(node.value):
        raise _error(node, f"the pattern {_describe(node)} {mistake}.")
    if node.start_mark.line != node.end_mark.line and re.search(r"\n| - ", node.value.strip()):
        advice = "Start each pattern with a dash, at the same indentation."
        raise _error(node, f"the pattern {_describe(node)} runs over several lines. {advice}")
    return tidy_glob(node.value)


def _rule(node: Node, key: str) -> Rule:
    if not isinstance(node, MappingNode):
        raise _error(node, f"each entry of {key} has `when` and `then`, or `applies_to`, and not {_describe(node)}.")
    fields: dict[str, Any] = {}
    for name, value in node.value:
        if not isinstance(name, ScalarNode) or name.value not in _RULE_KEYS:
            advice = _suggestion(name, _RULE_KEYS, "A rule can have")
            raise _error(name, f"{_describe(name)} is not part of a rule. {advice}")
        if name.value in fields:
            raise _error(name, f"{name.value} is set twice. Start each rule with a dash.")
        if not isinstance(value, ScalarNode) or _is_empty(value):
            raise _error(value, f"{name.value} needs one text in single quotes, not {_describe(value)}.")
        fields[name.value] = value.value.rstrip("\n")
    message = " ".join(fields.pop("message", "").split())
    if len(message) > MAX_MESSAGE_LENGTH:
        raise _error(node, f"this rule's message is longer than {MAX_MESSAGE_LENGTH} characters. Shorten it.")
    try:
        terms = checked_terms(Terms(**fields))
    except LockstepError as error:
        raise _error(node, str(error)) from None
    if not terms.scope:
        raise _error(node, "this rule names no files. Give it `when` and `then`, or `applies_to`.")
    if not (message or terms.has_check):
        raise _error(node, "this rule says nothing. Give it `require`, `forbid` or a `message`.")
    return Rule(terms, message)


def _pair(node: Node, key: str) -> tuple[str, str]:
    if not isinstance(node, SequenceNode) or len(node.value) != 2:
        raise _error(node, f"each entry of {key} is a list of two patterns, such as `- [package.json, docs/]`.")
    first, second = (_pattern(item, key) for item in node.value)
    if first.startswith("!") or second.startswith("!"):
        raise _error(node, f"{key} has no patterns with !. Name the paths to ignore.")
    return first, second


def _is_empty(node: Node) -> bool:
    return isinstance(node, ScalarNode) and node.tag == _NULL


def _describe(node: Node) -> str:
    if not isinstance(node, ScalarNode):
        return "a list" if isinstance(node, SequenceNode) else "a mapping"
    return repr(node.value[:60] + "..." * (len(node.value) > 60)) if node.value else "empty"


def _suggestion(node: Node, choices: Collection[str], lead: str) -> str:
    word = node.value[:60].lower() if isinstance(node, ScalarNode) else ""
    close = [choice for choice in choices if len(word) > 3 and word in choice] or get_close_matches(word, choices, 1)
    return f"Did you mean {' or '.join(close)}?" if close else f"{lead} {', '.join(choices)}."


def _error(node: Node, problem: str) -> ConfigError:
    return ConfigError(problem, node.start_mark.line + 1)


_kind = _one_of({kind.value: kind for kind in Kind})
_switch = _one_of(_SWITCH, shown=("true", "false"))
_READERS: dict[str, Callable[[Node, str], object]] = {
    "mode": _one_of({mode.value: mode for mode in Mode}),
    "sensitivity": _one_of({sensitivity.value: sensitivity for sensitivity in Sensitivity}),
    "kinds": _kinds,
    "ignore_paths": lambda node, key: tuple(_pattern(item, key) for item in _items(node, key)),
    "ignore_pairs": lambda node, key: tuple(_pair(item, key) for item in _items(node, key)),
    "max_comments": _comment_count,
    "comment_on_drafts": _switch,
    "comment_on_bots": _switch,
    "fail_check": _switch,
    "model": _switch,
    "holdout": _share,
    "learn_from": _branch,
    "rules": lambda node, key: tuple(_rule(item, key) for item in _items(node, key)),
}
