"""`pendula zoom` and `pendula pick`."""

import math
from pathlib import Path

import numpy as np
import pytest

FLIPS = """
study: flip-time
model: double-pendulum
parameters: {m2: 1/3}
grid: {q1: {from: -pi, to: pi, count: 30}, q2: {from: -pi, to: pi, count: 20}}
time: 6
picture: none
"""


def test_zoom_narrows_the_axes_about_the_point(tool, run):
    whole = run(FLIPS)
    closer = run(tool("zoom", "out", "--at", "2,-pi/4", "--by", "8"), out="closer")
    for name, centre in [("q1", 2), ("q2", -math.pi / 4)]:
        np.testing.assert_allclose(closer[name], centre + whole[name] / 8, atol=1e-15)
    again = run(tool("zoom", "closer", "--at", "2,-pi/4"), out="again")
    np.testing.assert_allclose(again.q1, 2 + whole.q1 / 40, atol=1e-15)


def test_zoom_keeps_a_log_axis_and_a_model_of_ones_own(tool, run):
    Path("spring.yaml").write_text(
        "{coordinates: [x], parameters: {k: 1}, lagrangian: x_dot^2/2 - k*x^2/2}"
    )
    run("""
        study: measure
        model: spring.yaml
        record: {end: {final: x}}
        grid: {k: {from: 0.01, to: 100, count: 5, scale: log, ends: true}, x: {from: 1, to: 2, count: 2}}
        time: 1
        picture: none
        """)
    Path("spring.yaml").unlink()
    closer = run(tool("zoom", "out", "--at", "4,1.5", "--by", "2"), out="closer")
    np.testing.assert_allclose(closer.k, 4 * np.logspace(-1, 1, 5), rtol=1e-14)
    np.testing.assert_allclose(closer.end, (closer.x * np.cos(np.sqrt(closer.k))), atol=1e-7)


def test_pick_gives_the_nearest_cell_exactly(tool, run):
    cell = run(FLIPS).sel(q1=2.5, q2=-1, method="nearest")
    member = run(tool("pick", "out", "--at", "2.5,-1"), "picture=none", out="member")
    assert (member.q1[0], member.q2[0]) == (cell.q1, cell.q2)
    over = np.maximum(abs(member.q1), abs(member.q2)) > math.pi
    assert 0 < member.time[over][0] - cell.flip_time <= 6 / 3000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["zoom"], "add --at X,Y"),
        (["zoom", "--at", "2"], "give one for each axis (q1"),
        (["pick", "--at", "2,5,1,5"], "points as decimal marks"),
        (["pick", "--at", "2,,1"], "--at is '2,,1'"),
        (["pick", "--at", "2,tau"], "tau"),
        (["pick", "--at", "120,30"], "q1 = 120 is outside the map"),
        (["zoom", "--at", "2,1", "--by", "0"], "cannot zoom by 0"),
        (["zoom", "--at", "2,1", "--by", "1e20"], "cannot tell the ends of q1 apart"),
    ],
)
def test_bad_points_are_refused(tool, words, message):
    Path("flips.yaml").write_text(FLIPS)
    assert message in tool(words[0], "flips.yaml", *words[1:], status=2)
