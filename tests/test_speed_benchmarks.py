"""What the speed benchmarks compare, apart from times."""

import sys

from benchmarks import interrupted_learning, measuring
from ghapp.git.history import first_parents
from ghapp.git.repository import Repository
from tests.support.repos import version_files


def test_learning_by_steps_is_compared_field_by_field(repo):
    for patch in range(3, 7):
        tip = repo.commit(version_files(f"v2.1.{patch}"))
    with Repository(repo.path) as repository, measuring.scratch_clone(repository, tip) as scratch:
        commits = first_parents(repository, tip)
        _, read, at_once = interrupted_learning.resume(scratch, scratch.new_data_dir())
        by_steps = interrupted_learning.learn_by_steps(scratch, commits)
        one_short = interrupted_learning.learn_by_steps(scratch, commits[:-1])
    assert read == len(commits)
    assert interrupted_learning.differing(at_once, by_steps) == []
    assert interrupted_learning.differing(at_once, one_short)


def test_the_memory_of_processes_that_run_together_is_added_up():
    hold = "import subprocess, sys, time; held = b'x' * 50_000_000; "
    parent = hold + f"subprocess.run([sys.executable, '-c', {hold + 'time.sleep(2)'!r}])"
    assert measuring.measure([sys.executable, "-c", parent], watch_memory=True).peak_bytes > 100 * measuring.MB


def test_a_folders_size_and_a_childs_processor_time_are_counted(tmp_path):
    (tmp_path / "deep").mkdir()
    work = "import sys, time\nwhile time.process_time() < 0.05: pass\nopen(sys.argv[1], 'w').write('x' * 123)"
    assert measuring.measure([sys.executable, "-c", work, str(tmp_path / "deep/file")]).cpu_seconds >= 0.04
    assert measuring.folder_bytes(tmp_path / "deep") == 123
