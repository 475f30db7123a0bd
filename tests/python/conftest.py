import os
import subprocess
import sys
import textwrap

import matplotlib
import pytest

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tool():
    """Runs the package's command, and returns what it printed."""

    def run(*words, status=0):
        command = [sys.executable, "-m", "pendula", *map(str, words)]
        ended = subprocess.run(command, capture_output=True, text=True, check=False)
        assert ended.returncode == status, ended.stderr
        return ended.stdout + ended.stderr

    return run


@pytest.fixture
def script():
    """Runs Python code in a process of its own, which must end well, and returns the process."""

    def run(code, **environment):
        ended = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert ended.returncode == 0, ended.stderr
        return ended

    return run
