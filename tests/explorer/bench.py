#!/usr/bin/python3
"""Times new views of the default map in Chromium, and watches the memory under wild panning.

Usage: bench.py [MINUTES OF PANNING]
"""

import random
import statistics
import sys
import time

from driver import ROOT, SHARP, Page, Server, explore

# Goes to a view, and reports the seconds until its first tiles and then each pass have been painted.
TIME_VIEW = """
const [fragment, last, report] = arguments, map = document.getElementById("map");
const began = performance.now(), seconds = [];
const observer = new MutationObserver(() => {
  const hasTiles = document.getElementById("progress").value > 0;
  while (hasTiles && seconds.length <= Number(map.dataset.passes)) {
    seconds.push((performance.now() - began) / 1000);
  }
  if (seconds.length <= last) return;
  observer.disconnect();
  report(seconds);
});
addEventListener("hashchange", () => observer.observe(map, { attributes: true }), { once: true });
location.hash = fragment;
"""
WHOLE_MAP, ELSEWHERE = "at=0,0&zoom=2", "at=0,0&zoom=30"
NO_FLIPS = "at=1.85,1.5&zoom=12"  # regular orbits, which all run to the time limit


def time_view(page: Page, view: str, passes: int = SHARP) -> list[float]:
    return list(page.browser.execute_async_script(TIME_VIEW, f"{view}&range=0.1,100", passes))


def random_view(chance: random.Random) -> str:
    """Away from the middle of the map, where nothing can flip and so nothing is computed."""
    return f"at={chance.uniform(1.5, 3.1)},{chance.uniform(-3, 3)}&zoom={chance.randint(3, 12)}"


def time_views(page: Page, chance: random.Random) -> None:
    times = [time_view(page, random_view(chance)) for _ in range(24)]
    rows = {
        "The whole map": time_view(page, WHOLE_MAP),
        "24 random views, median": [statistics.median(t) for t in zip(*times, strict=True)],
        "24 random views, slowest": [max(t) for t in zip(*times, strict=True)],
        "A view in which nothing flips": time_view(page, NO_FLIPS),
    }
    print(f"{'Seconds until the view is':32}{'begun':>8}{'coarse':>8}{'finer':>8}{'sharp':>8}")
    for name, seconds in rows.items():
        print(f"{name:32}" + "".join(f"{s:8.2f}" for s in seconds))
    print(f"{sum(t[-1] <= 5 for t in times)} of the random views were sharp within 5 s.")


def move_wildly(page: Page, chance: random.Random) -> None:
    place = chance.uniform(-250, 250), chance.uniform(-200, 200)
    draw = chance.random()
    if draw < 0.6:
        page.drag(place)
    elif draw < 0.9:
        page.wheel(place, chance.choice([-1, 1, 1, 2]))
    elif draw < 0.95:
        page.click(place)
    else:
        page.type("[name=m2]", f"{chance.uniform(0.5, 2):.3f}")
    time.sleep(chance.expovariate(4))


def page_megabytes(page: Page) -> float:
    page.command("HeapProfiler.collectGarbage")
    heap = page.command("Runtime.getHeapUsage")
    return float(heap["usedSize"] + heap.get("backingStorageSize", 0)) / 1e6


def pan(page: Page, server: Server, chance: random.Random, minutes: int) -> None:
    print(f"\n{'Minute':8}{'server, MB':>12}{'page, MB':>12}{'slowest first tiles, s':>26}")
    for minute in range(1, minutes + 1):
        waits = []
        for _ in range(4):
            end = time.monotonic() + 15
            while time.monotonic() < end:
                move_wildly(page, chance)
            time.sleep(0.3)  # for Leaflet's own animation to end
            waits.append(time_view(page, random_view(chance), 0)[0])
        sizes = f"{server.megabytes():12.0f}{page_megabytes(page):12.0f}"
        print(f"{minute:<8}{sizes}{max(waits):26.2f}", flush=True)


def main() -> None:
    page, chance = Page(), random.Random(1)
    page.browser.set_script_timeout(300)
    try:
        with explore(ROOT / "configs/flip-map.yaml") as server:
            page.open(f"{server.address}#{ELSEWHERE}")
            time_views(page, chance)
            pan(page, server, chance, int(sys.argv[1]) if sys.argv[1:] else 10)
    finally:
        page.browser.quit()


if __name__ == "__main__":
    main()
