"""Each relation's findings, from their history to their comment and their fix."""

from benchmarks.scorer.examples import EXAMPLES
from tests.fake_github import replace
from tests.service.releases import CLIENT, HARMLESS, HISTORY, SERVER, bump, reviewed


def above(anchor, text):
    return replace(anchor, text + anchor)


def test_each_sort_of_finding_is_said_once_and_its_fix_is_acknowledged(service):
    listed, raised = EXAMPLES["options and their manual"], EXAMPLES["a chart's version"]
    charts = [{path: text.replace("_", "Of") for path, text in files.items()} for files in raised.history]  # own names
    repo = service.repo(*listed.history, *charts)
    manual, chart = "docs/options.md", "shop/Chart.yaml"
    renamed = replace("--max-depth", "--depth-limit")
    sorts = [  # a change, what its comment says, and the fix
        (listed.change, "keep-going` is missing", {manual: above("| `--no-color`", "| `--keep-going` | Text. |\n")}),
        ({"cli.py": renamed}, "still uses the old name", {manual: renamed}),
        (raised.change, chart, {chart: replace("1.0.10", "1.0.11")}),
    ]
    pulls = [repo.open_pull(change) for change, _, _ in sorts]
    service.settle()
    for pull, (change, words, fix) in zip(pulls, sorts, strict=True):
        [comment], [note] = pull.review_comments, pull.check.annotations
        assert comment.path in change and words in comment.body
        assert note["path"] in fix and f"/blob/{pull.head}/{note['path']}" in comment.body
        assert note["start_line"] <= len(pull.read(note["path"]).splitlines())
        pull.push(HARMLESS)
    service.settle()
    assert not any(comment.earlier_bodies for pull in pulls for comment in pull.review_comments)

    for pull, (_, _, fix) in zip(pulls, sorts, strict=True):
        pull.push(fix)
    service.settle()
    for pull in pulls:
        assert "**Fixed**" in pull.review_comments[0].body
        assert (len(pull.reviews), pull.check.conclusion) == (1, "success")


def test_a_change_that_was_passed_over_is_neither_called_clean_nor_fixed(service):
    pull = reviewed(service, service.repo(*HISTORY), bump(CLIENT))
    [comment] = pull.review_comments
    pull.force_push(bump(CLIENT) | {SERVER: above("package", "// Routes.\n")}, 'Revert "Go back to v2.1.4"')
    service.settle()
    assert (pull.check.title, pull.check.conclusion) == ("Only partly checked", "neutral")
    assert "Nothing found" not in pull.check.summary and "is a revert" in pull.check.summary
    assert "**No longer reported**" in comment.body


def test_a_credential_in_the_repository_is_not_repeated(service):
    def files(password):
        return {
            "deploy/app.yml": f"database_password: {password}\n",
            "settings.py": f'DATABASE_PASSWORD = "{password}"\n',
        }

    passwords = ["q7Rk29xLm4Tz81", "h3Vn58wPc6Yd02", "b9Js47gXe1Kf63"]
    repo = service.repo(*map(files, passwords[:2]))
    pull = reviewed(service, repo, {"settings.py": files(passwords[2])["settings.py"]})
    [comment] = pull.review_comments
    assert "deploy/app.yml:1" in comment.body and "withheld" in comment.body
    pull.reply(comment, "writer", "/lockstep why")
    service.settle()
    pull.merge()
    service.settle()
    written = [each.body for each in pull.app_comments]
    written += [f"{run.summary} {run.annotations}" for run in (*pull.checks, *repo.checks())]
    assert len(pull.app_comments) == 2 and pull.check.annotations
    assert not [text for text in written for password in passwords if password in text]
