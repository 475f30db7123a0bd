"""The explorer's page, in Chromium. Its numbers are compared with those of `pendula run`."""

import math
import socket
import socketserver
import threading
from pathlib import Path

import numpy as np
import pytest
from conftest import FLIPS
from driver import LAPTOP, explore, wait_for
from matplotlib.image import imread
from selenium.webdriver import Keys

PLACES = [(x, y) for x in [-290, -170, 3, 140, 280] for y in [-190, -20, 160]]
SMALL = (860, 480)
STATUSES = ["ok", "time_reached", "cannot_flip", "no_initial_state", "failed"]


@pytest.fixture
def small(page):
    """A small window, for maps whose cells are dear."""
    page.resize(SMALL)
    return page


def assert_shows_what_run_gives(page, run, study, names, *settings, places=PLACES):
    """`names` are those of the two axes and the variable. Returns the result."""
    xs, ys, values, statuses = zip(*map(page.hover, places), strict=True)
    rows = [f"{x!r},{y!r}" for x, y in zip(xs, ys, strict=True)]
    Path("starts.csv").write_text("\n".join([f"{names[0]},{names[1]}", *rows]))
    result = run(study, "grid=null", "list=starts.csv", "picture=none", *settings)
    np.testing.assert_array_equal(values, result[names[2]])
    assert list(statuses) == [STATUSES[code] for code in result.status.values]
    assert len(set(values)) > 1
    return result


def test_hovering_shows_the_numbers_of_a_run(page, flips, run):
    page.open(flips.address)
    result = assert_shows_what_run_gives(page, run, FLIPS, ["q1", "q2", "flip_time"])
    assert set(result.status.values) == {0, 1, 2}
    (x, y, _, _), (right, above, _, _) = page.hover((0, 0)), page.hover((100, -200))
    assert abs(x) < 0.02 and abs(y) < 0.02
    assert (above - y) / (right - x) == pytest.approx(2, rel=0.02)
    assert page.errors() == []


def test_the_page_fits_a_laptop(page, flips):
    page.open(flips.address)
    assert page.script("return [document.body.scrollWidth, document.body.scrollHeight]") == [
        *LAPTOP
    ]
    page.click((170, -40))
    page.wait_for_member()
    for panel in page.browser.find_elements("tag name", "aside"):
        assert panel.get_property("scrollWidth") == panel.get_property("clientWidth")
        assert panel.get_property("scrollHeight") == panel.get_property("clientHeight")


def test_zooming_keeps_the_point_under_the_mouse_and_dragging_moves_it(page, flips, run):
    page.open(flips.address)
    before, zoom = page.hover((170, -40)), int(wait_for(page.fields)["zoom"])
    page.wheel((170, -40), 1)
    page.wait_for_field("zoom", str(zoom + 1))
    assert page.hover((170, -40))[:2] == pytest.approx(before[:2], abs=0.03)
    centre, at = page.hover((0, 0)), page.fields()["at"]
    page.drag((-200, 0))
    wait_for(lambda: page.fields()["at"] != at)
    page.wait_until_sharp()
    assert page.hover((0, 0))[0] > centre[0] + 1
    assert_shows_what_run_gives(page, run, FLIPS, ["q1", "q2", "flip_time"])


def test_a_click_shows_that_member_moving(page, flips, run):
    page.open(flips.address)
    x, y, _, _ = page.hover((170, -40))
    page.click((170, -40))
    page.wait_for_member()
    assert [float(text) for text in page.values_in("#member-start")] == [x, y]
    picture = "return document.getElementById('scene').toDataURL()"
    first = page.script(picture)
    wait_for(lambda: page.script(picture) != first)
    assert page.find("#energy").is_displayed()
    member = run(page.download("#save-member", Path.cwd() / "member.yaml").read_text())
    assert (member.q1[0], member.q2[0], member.time[-1]) == (x, y, 4)
    assert page.errors() == []


def test_sliders_change_the_numbers(page, flips, run):
    page.open(flips.address)
    page.find("#slider-2").send_keys(Keys.END)
    page.wait_for_field("set.m2", "10")
    page.type("[name=time]", "2.5")
    page.wait_for_field("set.time", "2.5")
    names = ["q1", "q2", "flip_time"]
    assert_shows_what_run_gives(page, run, FLIPS, names, "parameters.m2=10", "time=2.5")
    page.choose("#variable", "energy_error")
    page.find("#reset").click()
    wait_for(lambda: "set.m2" not in page.fields())
    page.wait_for_field("variable", "energy_error")
    assert_shows_what_run_gives(page, run, FLIPS, ["q1", "q2", "energy_error"])


def test_a_map_of_earlier_settings_fades_and_cannot_be_saved(page, flips):
    """These regular orbits would take years."""
    page.open(flips.address + "#at=1.85,1.5&zoom=12&range=1,2")
    page.type("[name=time]", "1e12")
    wait_for(lambda: page.find(".leaflet-tile-pane").value_of_css_property("opacity") == "0.25")
    assert not page.find("#save-picture").is_enabled()
    assert page.find("#high").get_attribute("value") == "2"


def test_a_bad_value_is_explained_and_can_be_taken_back(page, flips):
    page.open(flips.address)
    page.type("[name=m1]", "-1")
    assert "m1" in wait_for(lambda: page.find("#problem").text)
    assert page.values_in("#readout") == []
    page.type("[name=m1]", "2")
    page.wait_for_field("set.m1", "2")
    assert page.find("#problem").text == ""


def test_the_address_holds_the_view(page, flips):
    page.open(flips.address)
    page.wheel((170, -40), 1)
    page.wait_for_field("zoom", "3")
    page.choose("#colormap", "viridis")
    page.type("[name=g]", "12")
    page.type("#high", "3")
    page.wait_for_field("set.g", "12")
    page.click((30, 30))
    page.wait_for_member()
    page.command(
        "Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"]
    )
    page.find("#share").click()
    wait_for(lambda: page.find("#share").text == "Copied")
    address = page.script("return navigator.clipboard.readText()")

    def state():
        controls = [page.find(name).get_attribute("value") for name in ["#colormap", "#high"]]
        return [page.hover(place) for place in PLACES], page.values_in("#member-start"), controls

    shared = state()
    page.open(address)
    page.wait_for_member()
    assert state() == shared
    assert shared[2] == ["viridis", "3"]


def test_nonsense_in_the_address_gives_the_whole_map(page, flips):
    page.open(flips.address + "#at=1,x&zoom=9&variable=<b>&range=3,1&set.m2=&member=1.5,2,3")
    assert wait_for(lambda: page.fields().get("variable") == "flip_time")
    assert page.fields()["at"] == "0,0"
    assert page.errors() == []


@pytest.mark.parametrize("view", ["at=2,0.5&zoom=4", "at=2.5,2.7&zoom=41"])
def test_the_saved_study_and_picture_reproduce_the_view(small, flips, run, view):
    small.open(f"{flips.address}#{view}&set.m2=1.5&colours=viridis")
    result = run(small.download("#save-study", Path.cwd() / "view.yaml").read_text())
    raw = imread("out/flip_time.raw.png")[::-1, :, :3]
    picture = imread(small.download("#save-picture", Path.cwd() / "view.png"))[..., :3]
    box, figure = small.find("#map").rect, small.find("#figure").rect
    matches = []
    for place in [(x, y) for x in range(-160, 161, 40) for y in range(-120, 121, 60)]:
        x, y, value, _ = small.hover(place)
        assert result.flip_time.sel(q1=x, q2=y) == value
        colour = raw[result.indexes["q2"].get_loc(y), result.indexes["q1"].get_loc(x)]
        i = round(1.6 * (box["x"] - figure["x"] + box["width"] // 2 + place[0]))
        j = round(1.6 * (box["y"] - figure["y"] + box["height"] // 2 + place[1]))
        matches.append((picture[j - 1 : j + 2, i - 1 : i + 2] == colour).all(axis=2).any())
    assert all(matches)


def test_the_zoom_stops_at_the_limit_of_the_numbers(small, flips):
    small.open(flips.address + "#at=2.5,2.7&zoom=30")
    assert small.find("#limit").text == ""
    small.open(flips.address + "#at=2.5,2.7&zoom=41")
    assert "Near the limit of double precision" in small.find("#limit").text
    small.open(flips.address + "#at=2.5,2.7&zoom=90")
    small.wait_for_field("zoom", "42")
    assert "This is the limit of double precision" in small.find("#limit").text
    assert "leaflet-disabled" in small.find(".leaflet-control-zoom-in").get_attribute("class")
    readout = small.find("#readout")
    assert readout.get_property("scrollWidth") == readout.get_property("clientWidth")
    assert small.hover((5, 0))[0] - small.hover((0, 0))[0] == 4 * 32 * math.ulp(2.5)


def test_the_mask_is_that_of_verify(small, flips, run):
    """The coarse cells will do."""
    small.browser.get(flips.address + "#at=1.62,0.75&zoom=9&set.time=100&mask=1")
    wait_for(small.passes)
    read = (
        "return [...document.querySelectorAll('#readout data')].map((e) => [e.value, e.innerText])"
    )
    shown = []
    for place in [(x, y) for x in range(-160, 161, 32) for y in range(-120, 121, 40)]:
        small.mouse("mouseMoved", place)
        x, y, _, status = small.script(read)
        shown.append((float(x[0]), float(y[0]), "not confirmed" in status[1]))
    Path("starts.csv").write_text("q1,q2\n" + "".join(f"{x!r},{y!r}\n" for x, y, _ in shown))
    result = run(FLIPS, "grid=null", "list=starts.csv", "time=100", "verify=true", "picture=none")
    expected = (result.flip_time_error >= 1e-4).values.tolist()
    assert [is_masked for _, _, is_masked in shown] == expected
    assert any(expected) and not all(expected)


def test_the_keyboard_does_it_all(page, flips):
    page.open(flips.address)
    for _ in range(5):
        page.browser.switch_to.active_element.send_keys(Keys.TAB)
    focused = page.browser.switch_to.active_element
    assert focused.get_attribute("id") == "map"
    focused.send_keys(Keys.ARROW_RIGHT)
    wait_for(lambda: float(page.fields().get("at", "0").split(",")[0]) > 0.9)
    focused.send_keys("+")
    page.wait_for_field("zoom", "3")
    focused.send_keys(Keys.ENTER)
    page.wait_for_member()
    assert page.values_in("#member-start") == page.values_in("#readout")[:2]
    centre = float(page.fields()["at"].split(",")[0])
    assert float(page.values_in("#member-start")[0]) == pytest.approx(centre, abs=2**-7)


class Tunnel(socketserver.BaseRequestHandler):
    """Forwards a connection, as ssh -L does."""

    def handle(self):
        def pump(source, sink):
            try:
                while data := source.recv(1 << 16):
                    sink.sendall(data)
                sink.shutdown(socket.SHUT_WR)
            except OSError:
                pass

        with socket.create_connection(("127.0.0.1", self.server.target)) as far:
            threading.Thread(target=pump, args=(self.request, far), daemon=True).start()
            pump(far, self.request)


def test_a_tunnel_may_have_another_port(small, flips):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as tunnel:
        tunnel.daemon_threads, tunnel.block_on_close, tunnel.target = True, False, flips.port
        threading.Thread(target=tunnel.serve_forever, daemon=True).start()
        near = f"localhost:{tunnel.server_address[1]}"
        small.open(flips.address.replace(f"127.0.0.1:{flips.port}", near))
        tunnel.shutdown()
    assert small.errors() == []


MARKUP = "<img src=x onerror=alert(1)>"
OTHER_MAPS = {
    "exits": (
        f"""
        study: escape-time
        model:
          coordinates: [x, y]
          lagrangian: (x_dot^2 + y_dot^2 - x^2 - y^2)/2 - x^2*y + y^3/3
          time_unit: "{MARKUP}"
        exits: {{top: y > 1.5, side: abs(x) > 1.5}}
        initial: {{x_dot: 0.6}}
        grid: {{y: {{from: -0.6, to: 0.9, count: 9}}, y_dot: {{from: -0.6, to: 0.6, count: 9}}}}
        time: 12
        picture: {{title: "{MARKUP}"}}
        """,
        ["y", "y_dot", "exit"],
        "side, time reached, top",
    ),
    "exponents_on_a_log_axis": (
        """
        study: lyapunov
        model: double-pendulum
        grid: {m2: {from: 0.1, to: 10, count: 9, scale: log}, q1: {from: 0, to: pi, count: 9}}
        time: 1
        """,
        ["m2", "q1", "lyapunov"],
        "",
    ),
    "a_record_of_a_first_order_system": (
        """
        study: measure
        model: lorenz
        initial: {y: 1}
        record: {height: {mean: z}}
        grid: {x: {from: -20, to: 20, count: 9}, z: {from: 0, to: 50, count: 9}}
        time: 1
        """,
        ["x", "z", "height"],
        "",
    ),
    "stability": (
        """
        study: measure
        model: mathieu
        jacobian: true
        grid: {q: {from: 0, to: 4, count: 9}, a: {from: -1, to: 9, count: 9}}
        time: pi
        picture: {range: [1, 50], scale: log}
        """,
        ["q", "a", "stable"],
        "stable, unstable",
    ),
    "basins": (
        """
        study: basins
        model: magnetic-pendulum
        parameters: {damping: 0.4}
        grid: {x: {from: -2, to: 2, count: 9}, y: {from: -2, to: 2, count: 9}}
        time: 200
        """,
        ["x", "y", "attractor"],
        "attractor 1, attractor 2, attractor 3",
    ),
}


@pytest.mark.parametrize("kind", OTHER_MAPS)
def test_other_maps(small, run, kind):
    study, names, legend = OTHER_MAPS[kind]
    Path("study.yaml").write_text(study)
    with explore("study.yaml") as server:
        small.open(f"{server.address}#variable={names[2]}")
        places = [(x // 3, y // 2) for x, y in PLACES]
        assert_shows_what_run_gives(small, run, study, names, places=places)
        assert small.find("#frame").get_attribute("aria-label") == f"Legend: {legend}"
        small.click((40, -30))
        small.wait_for_member()
        assert small.find("#scene").is_displayed()
        assert len(small.browser.find_elements("tag name", "img")) == 1
        assert (small.find("#title").text == MARKUP) == (kind == "exits")
        if kind == "stability":
            small.choose("#variable", "largest_multiplier")
            small.wait_for_field("range", "1,50")
        assert small.errors() == []
