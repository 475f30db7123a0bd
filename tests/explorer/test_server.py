"""The explorer's server, without a browser: what it refuses, and how it shares out its work."""

import http.client
import json
import socket
import time
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from conftest import FLIPS
from driver import explore, wait_for


def send(server, name, method="GET", **headers):
    """A name that begins with a slash goes without the token."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=120)
    path = name if name.startswith("/") else urlsplit(server.address).path + name
    connection.request(method, path, headers=headers)
    return connection


def get(server, name, **options):
    connection = send(server, name, **options)
    reply = connection.getresponse()
    body = reply.read()
    connection.close()
    return reply.status, body


def test_it_listens_on_the_loopback_address_alone(flips):
    tables = [Path(f"/proc/net/{name}") for name in ["tcp", "tcp6"]]
    rows = [line.split() for t in tables if t.exists() for line in t.read_text().splitlines()]
    listening = [row[1] for row in rows if row[1].endswith(f":{flips.port:04X}") and row[3] == "0A"]
    assert listening == [f"0100007F:{flips.port:04X}"]


def test_every_request_needs_the_token(flips):
    token = urlsplit(flips.address).path.strip("/")
    assert len(token) >= 32
    wrong = token[:-1] + ("0" if token[-1] != "0" else "1")
    for path in ["/", "/description", f"/{wrong}/", f"/{token[:-1]}/", f"/{token}0/description"]:
        assert get(flips, path)[0] == 403
    assert get(flips, f"/{token}/")[0] == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9", "Origin": "http://[::1]:9"}, 200),
        ({"Host": "example.org"}, 403),
        ({"Host": "localhost.example.org"}, 403),
        ({"Host": "127.0.0.1:80@example.org"}, 403),
        ({"Origin": "http://example.org"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
    ],
)
def test_host_and_origin_are_checked(flips, headers, status):
    assert get(flips, "description", **headers)[0] == status


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("../flips.yaml", 404, "no such page"),
        ("%2e%2e/%2e%2e/etc/hostname", 404, "no such page"),
        ("tiles?layers=0", 400, "'cells' has 0 numbers"),
        ("tiles?layers=0&cells=0,0,0,129,1", 400, "from 1 to 128"),
        ("tiles?layers=0&cells=0,0,1e300,1,1", 400, "whole number"),
        ("tiles?layers=0&cells=" + "0,0,0,1,1," * 129, 400, "more than 640"),
        ("tiles?layers=60&cells=0,0,0,1,1", 400, "'layers' has 60"),
        ("tiles?layers=0&cells=0,0,0,1,1&sliders=1,sin(q1)", 400, "only finite numbers"),
        ("tiles?layers=0&cells=0,0,0,1,1&sliders=1,nan", 400, "only finite numbers"),
        ("tiles?layers=0&cells=0,0,0,1,1&sliders=60,1", 400, "'sliders' has 60"),
        ("tiles?layers=0&cells=0,0,0,1,1&sliders=1,-1", 400, "m1"),
        ("view.yaml?cells=0,0,0,1,1&sliders=1,-1", 400, "m1"),
        ("member.yaml?cells=0,0,0,1,1&sliders=1,-1", 400, "m1"),
        ("motion?cells=0,0,0,2,1", 400, "from 1 to 1"),
        ("view.yaml?cells=0,0,0,9000,1", 400, "from 1 to 8192"),
        ("view.yaml?cells=0,0,0,1,1&colours=6,0", 400, "'colours' has 6"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_requests_are_refused(flips, name, status, message):
    code, body = get(flips, name)
    assert (code, message in body.decode()) == (status, True), body


def test_only_short_gets_are_served(flips):
    assert get(flips, "description", method="POST")[0] == 405
    assert get(flips, "description?" + "x" * 40000)[0] == 414


def test_the_rate_is_bounded():
    Path("flips.yaml").write_text(FLIPS)
    with explore("flips.yaml") as server:
        began, served = time.monotonic(), 0
        while get(server, "icon.svg")[0] == 200 and served < 20000:
            served += 1
        assert 200 <= served <= 201 + 100 * (time.monotonic() - began)
        wait_for(lambda: get(server, "icon.svg")[0] == 200)


def test_a_request_that_was_dropped_does_not_hold_up_the_next(flips):
    """These regular orbits would take years."""
    endless = send(flips, "tiles?layers=0&cells=20,31000000,25000000,32,32&sliders=0,1e12")
    busy = Path(f"/proc/{flips.process.pid}/stat")
    before = int(busy.read_text().split()[13])
    wait_for(lambda: int(busy.read_text().split()[13]) > before + 30)
    endless.close()
    assert get(flips, "tiles?layers=0&cells=0,30,0,4,4")[0] == 200


def test_sliders_need_no_compilation(flips):
    def kernels():
        maps = Path(f"/proc/{flips.process.pid}/maps").read_text().splitlines()
        return {line.split()[5] for line in maps if "pendula" in line}

    before = kernels()
    for sliders in ["0,7", "1,2.5,2,0.3", "3,2,4,0.7,5,0", "0,3000"]:
        assert get(flips, f"tiles?layers=0&cells=0,30,0,4,4&sliders={sliders}")[0] == 200
    assert len(before) > 1 and kernels() == before


def test_the_motion_is_that_of_a_trajectory_study(flips, run):
    _, body = get(flips, "motion?cells=2,130,40,1,1&sliders=4,0.5")
    length = int(np.frombuffer(body[:8])[0])
    header, numbers = json.loads(body[8 : 8 + length]), np.frombuffer(body[8 + length :])
    samples = header["samples"]
    starts = [(member["x"], member["y"]) for member in header["members"]]
    assert starts == [(130.5 / 64, 40.5 / 64), (131.5 / 64, 40.5 / 64)]
    study = get(flips, "member.yaml?cells=2,130,40,1,1&sliders=4,0.5")[1].decode()
    member = run(study, f"samples={samples}", "picture=none")
    errors, trace = numbers[samples : 2 * samples], numbers[2 * samples : 4 * samples]
    np.testing.assert_array_equal(errors, member.energy_error_history / member.energy_scale)
    np.testing.assert_allclose(trace[::2], np.sin(member.q1) + np.sin(member.q2) / 2, atol=1e-14)


def test_an_endless_motion_is_cut_short(flips):
    _, body = get(flips, "motion?cells=2,130,40,1,1&sliders=0,1e12")
    assert json.loads(body[8 : 8 + int(np.frombuffer(body[:8])[0])])["isCutShort"]


def test_a_folder_will_do_for_the_study_and_further_axes_get_sliders(run):
    run(FLIPS, "grid.m2={from: 1, to: 3, count: 2, ends: true}", "picture=none")
    with explore("out") as server:
        sliders = json.loads(get(server, "description")[1])["sliders"]
    assert [(s["from"], s["to"]) for s in sliders if s["name"] == "m2"] == [(1, 3)]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("grid.q2=null", "a map of two axes, and the study has one"),
        ("study=trajectory", "a trajectory study has no map"),
        ("grid.q2={values: [1]}", "q2 has only one value"),
        ("random={count: 3, q1_dot: {from: 0, to: 1}}", "remove 'random'"),
    ],
)
def test_a_study_without_a_map_is_refused(tool, setting, message):
    Path("flips.yaml").write_text(FLIPS)
    assert message in tool("explore", "flips.yaml", "--set", setting, "--no-browser", status=2)


def test_a_port_in_use_is_reported(tool):
    Path("flips.yaml").write_text(FLIPS)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = tool("explore", "flips.yaml", "--port", port, "--no-browser", status=1)
    assert f"cannot listen on port {port}" in error
