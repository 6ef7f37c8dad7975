import pytest

from ghapp.commands import Command, mentions_lockstep, parse_commands


@pytest.mark.parametrize(
    ("body", "commands"),
    [
        ("/lockstep ignore", [Command("ignore")]),
        ("\ufeff/Lockstep  FORGET\u00a07f3a9c \r\nThanks", [Command("forget", "7f3a9c")]),
        ("On purpose.\n\n  /lockstep ignore.", [Command("ignore")]),
        ("/lockstep", [Command("help")]),
        ("/lockstep why 1\n/lockstep why 1\n/lockstep recheck", [Command("why", "1"), Command("recheck")]),
        ("/lockstep remember a.py:1\nand b.py:2 agree\n\nThanks", [Command("remember", "a.py:1 and b.py:2 agree")]),
        ("/lockstep remember say /lockstep forget 1", [Command("remember", "say /lockstep forget 1")]),
        ("> Reply `/lockstep forget 1`\n\n/lockstep ignore", [Command("ignore")]),
        ("```\n/lockstep forget 1\n```\n/lockstep help", [Command("help")]),
        ("Mind the `<!--` and ```x```\n/lockstep help", [Command("help")]),
    ],
)
def test_commands(body, commands):
    assert parse_commands(body) == commands
    assert mentions_lockstep(body)


@pytest.mark.parametrize(
    "body",
    [
        "Try /lockstep ignore",
        "`/lockstep ignore`",
        "> /lockstep ignore",
        "    /lockstep ignore",
        "\t/lockstep ignore",
        "```sh\n/lockstep ignore\n```",
        "````\n```\n/lockstep ignore\n````",
        "~~~\n```\n/lockstep ignore",
        "- ```\n  /lockstep ignore\n  ```",
        "<!-- Say\n/lockstep ignore\n-->",
        "<PRE>\n/lockstep ignore\n</PRE>",
        "<blockquote>\n\n/lockstep ignore\n</blockquote>",
        "/lockstepper ignore",
        "/lockstep/docs has it",
    ],
)
def test_talking_about_a_command_is_not_one(body):
    assert not mentions_lockstep(body)
