import os
import re
import subprocess
from pathlib import Path

import pytest
import xarray
from driver import LAPTOP, TOOL, Page, explore

FLIPS = """
study: flip-time
model: double-pendulum
grid: {q1: {from: -pi, to: pi, count: 8}, q2: {from: -pi, to: pi, count: 8}}
time: 4
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tool():
    """Runs the tool, and returns its standard output; or its standard error, if it is to fail."""

    def run(*words, status=0):
        command = [TOOL, *map(str, words)]
        ended = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
        assert ended.returncode == status, ended.stderr
        return ended.stderr if status else ended.stdout

    return run


@pytest.fixture
def run(tool):
    """Runs a study's text with `pendula run` into the folder `out`, and returns its result."""

    def run_study(text, *settings, out="out"):
        Path(f"{out}.yaml").write_text(text)
        words = [word for setting in settings for word in ["--set", setting]]
        tool("run", f"{out}.yaml", "-o", out, "--overwrite", *words)
        return xarray.load_dataset(f"{out}/result.nc", decode_timedelta=False)

    return run_study


@pytest.fixture(scope="module")
def flips(tmp_path_factory):
    study = tmp_path_factory.mktemp("flips") / "flips.yaml"
    study.write_text(FLIPS)
    with explore(study) as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    page = Page()
    yield page
    page.browser.quit()


@pytest.fixture
def page(chromium, request):
    """Leaves a screenshot of each test's last state in the folder that SCREENSHOTS names."""
    chromium.errors()
    chromium.resize(LAPTOP)
    yield chromium
    if folder := os.environ.get("SCREENSHOTS"):
        Path(folder).mkdir(exist_ok=True)
        name = re.sub(r"\W+", "_", request.node.name)
        chromium.browser.save_screenshot(f"{folder}/{name}.png")
    chromium.browser.get("about:blank")
