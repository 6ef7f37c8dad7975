"""Copies that are edited alike: the finding shows the edit that the twin lacks."""

import pytest

from tests.links.histories import play
from tests.support.reviewing import (
    append,
    applied,
    believing,  # noqa: F401
    commenting_on_copies,  # noqa: F401
    fixes,
    insert_above,
    move,
    only_comment,
    place,
    prepend,
    review,
)

pytestmark = pytest.mark.usefixtures("commenting_on_copies")

RETRY = """\
def send_with_retries(request, attempts):
    for attempt in range(attempts):
        response = transport.send(request)
        if response.status < 500:
            return response
        time.sleep(backoff(attempt))
    raise GaveUp(request)
"""
BILLING, MAIL = "billing/client.py", "mail/sender.py"
SLEEP = "        time.sleep(backoff(attempt))\n"
SEND = "        response = transport.send(request)\n"
COUNT = '        metrics.increment("retries", host=request.host)\n'


@pytest.fixture
def copied(repo):
    """Two different files hold one function, and got the same three edits to it."""
    repo.commit({BILLING: f"import time\n\n\n{RETRY}\n\ndef charge(card, amount):\n    return post(card, amount)\n"})
    repo.commit({MAIL: f"import smtplib\nimport time\n\n\ndef deliver(letter):\n    queue(letter)\n\n\n{RETRY}"})
    for line in ('log.warning("retrying %s", request.url)', "request.refresh_credentials()", "response.discard_body()"):
        for path in (BILLING, MAIL):
            insert_above(repo, path, SLEEP, f"        {line}\n")
        repo.commit()
    return repo


EDITS = {
    "added line": (SLEEP, COUNT + SLEEP),
    "removed line": ("        request.refresh_credentials()\n", ""),
    "replaced line": ("if response.status < 500:", "if response.ok or not response.may_be_retried():"),
    "several lines": (SEND, f"        try:\n    {SEND}        except ConnectionError:\n            continue\n"),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.usefixtures("believing")
def test_a_copied_block_lacks_an_edit(copied, edit):
    copied.replace(*EDITS[edit], BILLING)
    finding = only_comment(copied)
    assert (finding.memory.kind, finding.changed.path, finding.missed.path) == ("mirror", BILLING, MAIL)
    if edit == "removed line":
        assert finding.edit is None
        assert "refresh_credentials" in copied.read(MAIL).split("\n")[finding.missed.line - 1]
    else:
        assert applied(copied, finding) == copied.read(MAIL).replace(*EDITS[edit])
        assert abs(finding.missed.line - finding.edit.line) <= 1


def test_a_missing_line_is_not_also_a_missing_name(copied):
    insert_above(copied, BILLING, SLEEP, COUNT)
    assert [finding.problem for finding in review(copied).findings] == ["missing_edit"]


@pytest.mark.parametrize("edit", ["added line", "removed line"])
def test_editing_both_copies_is_silent(copied, edit):
    copied.replace(*EDITS[edit], BILLING, MAIL)
    assert review(copied).findings == ()


def test_an_edit_outside_the_copied_block_is_silent(copied):
    insert_above(copied, BILLING, "    return post(card", "    validate(card, amount)\n")
    assert fixes(copied) == {}


@pytest.mark.usefixtures("believing")
def test_touching_the_twin_elsewhere_is_not_enough(copied):
    insert_above(copied, BILLING, SLEEP, COUNT)
    insert_above(copied, MAIL, "    queue(letter)", "    sign(letter)\n")
    assert applied(copied, only_comment(copied)) == copied.read(MAIL).replace(SLEEP, COUNT + SLEEP)


def test_a_twin_that_got_its_own_form_of_the_edit_is_silent(copied):
    insert_above(copied, BILLING, SLEEP, COUNT)
    insert_above(copied, MAIL, SLEEP, COUNT.replace('"retries"', '"mail_retries"'))
    assert fixes(copied) == {}


def test_copies_that_had_parted_are_not_blamed_on_the_change(copied):
    copied.commit(
        {MAIL: "def send_with_retries(request, attempts):\n    return pool.retrying(attempts).send(request)\n"}
    )
    insert_above(copied, BILLING, SLEEP, COUNT)
    assert fixes(copied) == {}


def test_giving_a_copy_the_edit_it_lacked_is_silent(copied):
    insert_above(copied, BILLING, SLEEP, COUNT)
    copied.commit()
    insert_above(copied, MAIL, SLEEP, COUNT)
    assert fixes(copied) == {}


def test_a_twin_put_right_on_the_base_tip_is_not_asked_for(copied):
    copied.git("branch", "topic")
    insert_above(copied, MAIL, SLEEP, COUNT)
    copied.commit()
    copied.switch("topic")
    insert_above(copied, BILLING, SLEEP, COUNT)
    assert fixes(copied) == {}


@pytest.mark.parametrize(
    "formatting",
    [("    ", "  "), ('"', "'"), (SLEEP, "\n" + SLEEP), ("send(request)", "send(\n            request\n        )")],
    ids=["indentation", "quotes", "blank line", "wrapping"],
)
def test_formatting_one_copy_is_silent(copied, formatting):
    copied.replace(*formatting, BILLING)
    assert fixes(copied) == {}


def test_deleting_one_copy_is_silent(copied):
    copied.write(
        {BILLING: "from mail.sender import send_with_retries\n\n\n" + copied.read(BILLING).split("\n\n\n")[-1]}
    )
    assert fixes(copied) == {}


@pytest.mark.usefixtures("believing")
def test_a_twin_that_the_change_moves_keeps_its_memory_and_its_fix(copied):
    insert_above(copied, BILLING, SLEEP, COUNT)
    before = only_comment(copied).memory
    prepend(copied, MAIL, '"""Sends mail."""\n\n')
    move(copied, MAIL, "post/outbox.py")
    finding = only_comment(copied)
    assert finding.memory.id == before.id
    assert applied(copied, finding) == copied.read("post/outbox.py").replace(SLEEP, COUNT + SLEEP)


def test_copies_that_are_mostly_edited_apart_get_no_comment(copied):
    for anchor in (SEND, "            return response\n", "    raise GaveUp", "    for attempt"):
        indentation = anchor[: len(anchor) - len(anchor.lstrip())]
        insert_above(copied, BILLING, anchor, f"{indentation}audit.record(request, step={len(anchor)})\n")
        copied.commit()
    insert_above(copied, BILLING, SLEEP, COUNT)
    assert fixes(copied) == {}


WORKFLOW = """\
name: {0}
jobs:
  test:
    runs-on: {0}-latest
    steps:
      - uses: actions/checkout
      - run: npm ci --ignore-scripts
      - run: npm run compile
      - run: npm test
      - run: npm run coverage
"""
SYSTEMS = [f"ci/{system}.yml" for system in ("macos", "ubuntu", "windows")]
TEST_STEP = "      - run: npm test\n"


@pytest.fixture
def parallel(repo):
    repo.commit({path: WORKFLOW.format(path[3:-4]) for path in SYSTEMS})
    for step in ("npm run lint -- --strict", "npm audit --omit=dev"):
        for path in SYSTEMS:
            insert_above(repo, path, TEST_STEP, f"      - run: {step}\n")
        repo.commit()
    return repo


@pytest.mark.parametrize("done", [1, 2])
@pytest.mark.usefixtures("believing")
def test_each_parallel_file_that_lacks_the_edit_is_named_once(parallel, done):
    for path in SYSTEMS[:done]:
        insert_above(parallel, path, TEST_STEP, "      - run: npm run check-licences\n")
    comments = sorted(review(parallel).comments, key=lambda finding: finding.missed)
    assert [finding.missed.path for finding in comments] == SYSTEMS[done:]
    for finding in comments:
        assert place(finding.changed) in [f"{path}:11" for path in SYSTEMS[:done]]
        assert (finding.edit.line, finding.edit.added) == (11, ("      - run: npm run check-licences",))


@pytest.mark.usefixtures("believing")
def test_an_edit_at_the_end_of_a_parallel_file(parallel):
    for path in SYSTEMS[:2]:
        append(parallel, path, "      - run: npm run upload-report\n")
    assert (
        applied(parallel, only_comment(parallel)) == parallel.read(SYSTEMS[2]) + "      - run: npm run upload-report\n"
    )


def test_editing_what_sets_a_parallel_file_apart_is_silent(parallel):
    parallel.replace("ubuntu-latest", "self-hosted", "ci/ubuntu.yml")
    assert fixes(parallel) == {}


STEPS = ["resolve", "connect", "handshake", "authorise", "compress", "transmit", "receive", "validate", "decode"]
BLOCK = "".join(f"    {step}_{part}(request)\n" for step in STEPS for part in ("head", "body"))


def block(*steps):
    """With a further line for each of the steps."""
    text = BLOCK
    for step in steps:
        text = text.replace(f"    {step}_body", f"    trace_{step}(request)\n    {step}_body")
    return text


@pytest.mark.parametrize("is_repaired", [True, False])
@pytest.mark.usefixtures("believing")
def test_a_later_copy_that_caught_up_has_that_on_its_record(repo, is_repaired):
    first, second = ({name: f"def {name[0]}():\n{text}"} for name, text in (("a.py", block()), ("b.py", block())))
    edits = [{name: f"def {name[0]}():\n{block('compress')}"} for name in ("a.py", "b.py")]
    play(repo, first, second, *edits[: 1 + is_repaired])
    repo.write({"a.py": f"def a():\n{block('compress', 'receive')}"})
    finding = only_comment(repo)
    assert (finding.missed.path, finding.memory.record.repaired) == ("b.py", is_repaired)


def test_a_lapse_that_was_repaired_counts_for_known_twins(repo):
    texts = [block(*STEPS[2:count]) for count in range(2, 6)]
    play(repo, *({"a.py": text, "b.py": text} for text in texts[:3]), {"a.py": texts[3]}, {"b.py": texts[3]})
    repo.write({"a.py": block(*STEPS[2:6])})
    finding = only_comment(repo)
    assert (finding.missed.path, finding.memory.record.broken, finding.memory.record.repaired) == ("b.py", 0, 1)


@pytest.mark.parametrize("done", [0, 49])
@pytest.mark.usefixtures("believing")
def test_each_of_fifty_edits_is_checked(repo, done):
    def steps(flushed):
        verbs = ["flush"] * flushed + ["write"] * (53 - flushed)
        return "".join(
            f"def step_{n}(job):\n    job.open({n})\n    job.{verb}()\n    job.close()\n\n"
            for n, verb in enumerate(verbs)
        )

    play(repo, *({"a/steps.py": steps(count), "b/steps.py": steps(count)} for count in range(4)))
    repo.write({"a/steps.py": steps(53), "b/steps.py": steps(3 + done)})
    assert len(fixes(repo)) == 50 - done
