"""Starts `pendula explore`, and works its page in Chromium. The tests, the benchmark and the
README's film share this."""

import contextlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

ROOT = Path(__file__).resolve().parents[2]
TOOL = os.environ.get("PENDULA_UNDER_TEST", str(ROOT / "build/pendula"))
LAPTOP = (1366, 680)  # what a screen of 1366 x 768 leaves for the page
SHARP = 3  # passes
T = TypeVar("T")


@dataclass
class Server:
    process: "subprocess.Popen[str]"
    address: str

    @property
    def port(self) -> int:
        return urlsplit(self.address).port or 0

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextlib.contextmanager
def explore(study: Path | str, *options: str) -> Iterator[Server]:
    command = [TOOL, "explore", str(study), "--no-browser", "--quiet", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), "the explorer did not start"
            yield Server(process, address)
            assert process.poll() is None, "the explorer has ended"
        finally:
            process.terminate()


def wait_for(condition: Callable[[], T], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the page never came to the state that was awaited"
        time.sleep(0.02)
    return found


class Page:
    """Places are in CSS pixels from the map's centre, to the right and downwards."""

    def __init__(self, size: tuple[int, int] = LAPTOP) -> None:
        options = webdriver.ChromeOptions()
        # Chromium's own sandbox cannot start as root, or in most containers.
        for word in ["--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"]:
            options.add_argument(word)
        options.add_argument(
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        )
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver") or "chromedriver")
        self.browser = webdriver.Chrome(service=service, options=options)
        self.resize(size)

    def command(self, name: str, **parameters: Any) -> Any:
        return self.browser.execute_cdp_cmd(name, parameters)

    def script(self, code: str, *arguments: Any) -> Any:
        return self.browser.execute_script(code, *arguments)

    def resize(self, size: tuple[int, int]) -> None:
        self.command(
            "Emulation.setDeviceMetricsOverride",
            width=size[0],
            height=size[1],
            deviceScaleFactor=1,
            mobile=False,
        )

    def open(self, address: str) -> None:
        self.browser.get("about:blank")
        self.browser.get(address)
        self.wait_until_sharp()

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def errors(self) -> list[str]:
        """What the browser's console has complained of since the last call."""
        log = self.browser.get_log("browser")
        return [entry["message"] for entry in log if entry["level"] == "SEVERE"]

    # ---- The map ----

    def passes(self) -> int:
        return int(self.find("#map").get_attribute("data-passes") or 0)

    def wait_until_sharp(self) -> None:
        wait_for(lambda: self.passes() == SHARP)

    def fields(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.browser.current_url).fragment))

    def wait_for_field(self, name: str, value: str) -> None:
        wait_for(lambda: self.fields().get(name) == value)
        self.wait_until_sharp()

    def mouse(self, kind: str, place: tuple[float, float], **details: Any) -> None:
        box = self.find("#map").rect
        x, y = box["x"] + box["width"] // 2 + place[0], box["y"] + box["height"] // 2 + place[1]
        self.command("Input.dispatchMouseEvent", type=kind, x=x, y=y, **details)

    def click(self, place: tuple[float, float]) -> None:
        self.mouse("mouseMoved", place)
        for kind in ["mousePressed", "mouseReleased"]:
            self.mouse(kind, place, button="left", clickCount=1)

    def wheel(self, place: tuple[float, float], notches: int) -> None:
        self.mouse("mouseWheel", place, deltaX=0, deltaY=-120 * notches)

    def drag(self, by: tuple[float, float]) -> None:
        self.mouse("mousePressed", (0, 0), button="left", clickCount=1)
        for share in [0.1, 0.5, 1]:
            self.mouse("mouseMoved", (share * by[0], share * by[1]), button="left", buttons=1)
        self.mouse("mouseReleased", by, button="left", clickCount=1)

    def values_in(self, selector: str) -> list[str]:
        code = "return [...document.querySelectorAll(arguments[0])].map((e) => e.value)"
        return list(self.script(code, f"{selector} data"))

    def hover(self, place: tuple[float, float]) -> tuple[float, float, float, str]:
        """The start, the value and the status that the page shows for a place."""
        self.mouse("mouseMoved", place)
        x, y, value, status = self.values_in("#readout")
        return float(x), float(y), float(value), status

    # ---- The controls ----

    def type(self, selector: str, text: str) -> None:
        self.find(selector).send_keys(webdriver.Keys.CONTROL, "a", webdriver.Keys.NULL, text, "\n")

    def choose(self, selector: str, text: str) -> None:
        options = self.find(selector).find_elements("tag name", "option")
        next(option for option in options if option.text == text).click()

    def wait_for_member(self) -> None:
        wait_for(lambda: self.find("#player").get_attribute("aria-busy") == "false")

    def download(self, selector: str, path: Path) -> Path:
        self.command("Page.setDownloadBehavior", behavior="allow", downloadPath=str(path.parent))
        path.unlink(missing_ok=True)
        self.find(selector).click()
        wait_for(lambda: path.exists() and path.stat().st_size > 0)
        return path
