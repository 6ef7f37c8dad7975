"""A repository's configuration, with the operator's default filled in."""

from dataclasses import replace

from ghapp.config.model import CONFIG_PATH, Config, ConfigError, Mode
from ghapp.engine.config import read_config
from ghapp.render.links import Links
from ghapp.render.summary import config_summary, notice_summary
from workers.check import Check
from workers.job import Job

_OFF = notice_summary("Switched off", f"{CONFIG_PATH} sets the mode to off.")


def config_to_follow(job: Job, commit: str, check: Check) -> Config | None:
    """None if there is nothing to do. The check run has then been dealt with."""
    try:
        config = read_config(job.mirror.repository.tree(commit))
    except ConfigError as error:
        check.complete("neutral", config_summary(str(error), Links(job.repo_url), commit))
        return None
    mode = config.mode or Mode(job.settings.default_mode)
    if mode is not Mode.OFF:
        return replace(config, mode=mode)
    if config.mode:  # the check may be required, and must not block the pull request that switches it on again
        check.complete("skipped", _OFF)
    else:
        check.withdraw()
    return None
