"""Made-up passages. Real guides have few short ones, from which alone the model would learn that short means empty."""

from itertools import cycle

from ghapp.review.merit import of_passage

RULES = """
All commits must be signed off.
Use the Conventional Commits format for titles.
Each bug fix needs a regression test.
New features must come with tests and documentation.
Add a line to the changelog for anything that users will notice.
Run `make fmt` before you commit.
Never edit `gen/api.go` by hand.
Never log a token or a password.
Never call `exit` in library code.
Always wrap an error with its context.
Always update `docs/options.md` when you add an option.
Do not add a dependency without asking first.
Do not change the public API in a patch release.
Do not commit build output.
Don't use global state.
Avoid wildcard imports.
Prefer early returns to nested conditions.
Keep lines under 100 characters.
Keep each pull request to one topic.
Indent with two spaces, not tabs.
Use four spaces for indentation.
Use `snake_case` for file names.
Use the logger instead of `print`.
Public functions must have doc comments.
Every new file needs the licence header.
Every migration should be reversible.
Each new command has to be registered in `cli/main.py`.
Pull requests should target the `develop` branch.
Pull requests without tests will not be merged.
We follow the Google style guide.
We use Prettier for formatting.
This project follows semantic versioning.
Code must pass the linter with no warnings.
Make sure that all tests pass.
Please open an issue before a large change.
Remember to regenerate the snapshots.
Error messages start with a lower-case letter.
Write commit messages in the imperative.
Deprecate a feature for one release before you remove it.
Only edit the English strings, since the others are generated.
Sort entries alphabetically.
Put tests beside the code that they cover.
Mark breaking changes in the release notes.
Bump the version in `pkg/version.py` with each release.
You need to sign the CLA.
"""
OTHERS = """
Thanks for your interest!
We are glad that you are here.
You should be able to open the page now.
The server listens on port 8080.
The parser lives in `src/parser/`.
`tools/` has some helper scripts.
Install Docker and Node first.
Clone the repository.
You may need to restart your shell.
Ask in the chat if you get stuck.
Always feel free to ask.
Do not hesitate to contact us.
Never mind if it takes a few tries.
See below for details.
This is how it works.
It was written in 2015, and has had many authors.
The build takes a few minutes.
A maintainer will review it soon.
Bug reports must say which version you use.
Use the search before you file an issue.
To run one test, pass its name.
Describe your change here.
Make your changes.
Releases are announced on the blog.
The tests are in `tests/`.
"""
PATHS = ("CONTRIBUTING.md", "AGENTS.md", "docs/contributing/index.md", "CLAUDE.md", "HACKING.md")
HEADINGS = ("Guidelines", "Notes", "", "Code style", "Development", "Pull requests", "Tests")


def made_up():
    """Features and verdicts. Each stands under two headings, which say nothing about it."""
    places = zip(cycle(HEADINGS), cycle(PATHS), strict=False)
    for texts, verdict in ((RULES, 1), (OTHERS, 0)):
        for text, (heading, path) in zip(texts.strip().split("\n") * 2, places, strict=False):
            yield of_passage(text, (heading,), path), verdict
