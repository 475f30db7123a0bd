#!/usr/bin/python3
"""Records results/explorer.gif, the README's film of the explorer."""

import subprocess
import tempfile
import time
from pathlib import Path

from driver import ROOT, Page, explore, wait_for

FRAMES_A_SECOND = 10
SET_SLIDER = """
const slider = document.querySelector(arguments[0]);
slider.value = arguments[1];
slider.dispatchEvent(new Event("input"));
"""


class Camera:
    def __init__(self, page: Page, folder: Path) -> None:
        self.page, self.folder, self.count = page, folder, 0

    def shoot(self, frames: int = 1) -> None:
        picture = self.page.browser.get_screenshot_as_png()
        for _ in range(frames):
            (self.folder / f"{self.count:04}.png").write_bytes(picture)
            self.count += 1

    def shoot_passes(self) -> None:
        """The film leaves out the waiting."""
        time.sleep(0.4)
        wait_for(self.page.passes)
        self.shoot(2)
        self.page.wait_until_sharp()
        self.shoot(7)


def perform(page: Page, camera: Camera) -> None:
    page.hover((150, -60))
    camera.shoot(10)
    for place in [(200, -70), (-130, -20), (-60, 0)]:
        page.hover(place)
        page.wheel(place, 2)
        camera.shoot_passes()
    page.click((20, -30))
    page.wait_for_member()
    for sample in range(1350, 1800, 5):
        page.script(SET_SLIDER, "#instant", sample)
        camera.shoot()
    page.find("#home").click()
    camera.shoot_passes()
    for step in [125, 150]:
        page.script(SET_SLIDER, "#slider-2", step)
        camera.shoot_passes()


def main() -> None:
    page = Page((1280, 680))
    try:
        with tempfile.TemporaryDirectory() as folder:
            with explore(ROOT / "configs/flip-map.yaml") as server:
                page.open(server.address)
                perform(page, Camera(page, Path(folder)))
            palette = "scale=960:-1,split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none"
            frames = ["-framerate", str(FRAMES_A_SECOND), "-i", f"{folder}/%04d.png"]
            film = str(ROOT / "results/explorer.gif")
            subprocess.run(
                ["ffmpeg", "-v", "error", "-y", *frames, "-vf", palette, film], check=True
            )
    finally:
        page.browser.quit()


if __name__ == "__main__":
    main()
