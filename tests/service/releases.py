"""Files and steps that the service's scenarios share."""

from tests.fake_github import replace
from tests.support.repos import version_files

CLIENT, SERVER, DOCS = version_files("")
HISTORY = (version_files("v2.1.3"), version_files("v2.1.4"))
CONFIG = ".github/lockstep.yml"
HARMLESS = {"notes.txt": "Nothing to see\n"}
HURRIED = {"_LOCKSTEP_TIME_SCALE": "0.1"}


def bump(*paths, old="v2.1.4", new="v2.2.0"):
    return dict.fromkeys(paths, replace(old, new))


def many_links(count, side, version):
    """One side of several unrelated pairs of files, each with a version of its own."""
    return {f"part{n}/{side}": f'component{n}_version = "{n + 3}.{n + 11}.{version}"\n' for n in range(count)}


def reviewed(service, repo, files, **options):
    pull = repo.open_pull(files, **options)
    service.settle()
    return pull


def mirror_of(command, repo):
    """The folder that a `serve` or a `worker` keeps for the repository, if it has one."""
    return next(command.data_dir.glob(f"mirrors/*/*/{repo.id}"), None)
