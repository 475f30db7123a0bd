"""`run` and `open`, against the tool, closed forms and the reference tables."""

import gc
import json
import re
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pendula
import pytest
import xarray as xr
from scipy.special import ellipk

TESTS = Path(__file__).parents[1]
MAP = {"study": "flip-time", "model": "double-pendulum", "time": 10}
SMALL_STUDIES = {
    name: words
    for name, *words in map(str.split, (TESTS / "released/small-studies.txt").open())
    if name != "#"
}


def assert_same_bits(found, expected):
    assert list(found.variables) and set(found.variables) == set(expected.variables)
    for name, variable in expected.variables.items():
        assert found[name].dims == variable.dims
        if variable.dtype.kind in "fi":
            assert found[name].dtype == variable.dtype
            assert found[name].values.tobytes() == variable.values.tobytes(), name


def nested(settings):
    keys = {}
    for setting in settings:
        path, value = setting.split("=")
        *sections, last = path.split(".")
        inner = keys
        for section in sections:
            inner = inner.setdefault(section, {})
        inner[last] = value
    return keys


@pytest.mark.parametrize(
    "name",
    [
        "flip-map",
        "henon-heiles-basins",
        "chaotic-fraction",
        "energy",
        "poincare",
        "triple-pendulum-wall",
        "verified-flip-map",
    ],
)
def test_every_kind_of_study_gives_what_the_tool_stores(name, tool):
    example, *settings = SMALL_STUDIES[name]
    settings += ["picture=none", "animation=none"]
    Path("study.yaml").write_text(tool("examples", example))
    tool("run", "study.yaml", "-o", "stored", *(f"--set={each}" for each in settings))
    stored = xr.load_dataset("stored/result.nc")
    for found in pendula.run(example, **nested(settings)), pendula.open("stored"):
        assert_same_bits(found, stored)
        xr.testing.assert_identical(found, stored)
        assert pendula.summary(found) == json.loads(Path("stored/summary.json").read_text())
    assert sorted(each.name for each in Path().iterdir()) == ["stored", "study.yaml"]


def test_arrays_as_a_list_give_the_pendulums_periods():
    amplitudes = np.linspace(0.1, 3, 5000)
    model = {"coordinates": ["x"], "lagrangian": "x_dot^2/2 + cos(x)"}
    result = pendula.run(
        study="escape-time", model=model, exits={"down": "x < 0"}, time=9, list={"x": amplitudes}
    )
    assert np.array_equal(result.initial_x, amplitudes)
    np.testing.assert_allclose(result.escape_time, ellipk(np.sin(amplitudes / 2) ** 2), atol=1e-7)


def test_arrays_as_axes_keep_their_order_and_give_the_grids_bits():
    q1, q2 = ({"from": 1, "to": 3, "count": count} for count in (5, 3))
    usual = pendula.run(MAP, grid={"q1": q1, "q2": q2})
    for first in usual.q1, usual.q1.values.tolist(), {"values": np.repeat(usual.q1.values, 2)[::2]}:
        assert_same_bits(pendula.run(MAP, grid={"q1": first, "q2": q2}), usual)
    assert pendula.run(MAP, grid={"q1": ["pi/2", 2]}).q1.values.tolist() == [np.pi / 2, 2]


def test_every_form_of_a_list_gives_the_same():
    table = pd.DataFrame({"q1": [2, 3], "q2": np.float32([0.5, 1.5])})
    table.to_csv("list.csv", index=False)
    Path("elsewhere").mkdir()
    Path("elsewhere/map.yaml").write_text(json.dumps(MAP))
    expected = pendula.run(MAP, list=table.to_dict("records"))
    for members in table, table.to_dict("list"), "list.csv", Path("list.csv"):
        assert_same_bits(pendula.run("elsewhere/map.yaml", list=members), expected)


def test_keys_change_only_what_they_name():
    base = MAP | {"parameters": {"m1": 2, "m2": 3}, "list": {"q1": [1, 2]}}
    changed = pendula.run(base, parameters={"m2": 4}, list=None, grid={"q2": [1]})
    assert "m1 = 2, m2 = 4" in changed.fixed_values
    assert dict(changed.sizes) == {"q2": 1}
    assert dict(pendula.run("flip-map", time=1, grid={"q1": {"count": 3}, "q2": None}).sizes) == {
        "q1": 3
    }


def test_results_of_one_shape_share_nothing():
    first = pendula.run(MAP, grid={"q1": [2, 3]})
    expected = first.copy(deep=True)
    first.flip_time[0] = first.flip_time.attrs["units"] = first.q1.attrs["units"] = 0
    first["more"] = first.attrs["more"] = 1
    xr.testing.assert_identical(pendula.run(MAP, grid={"q1": [2, 3]}), expected)


def test_values_outlive_their_dataset():
    times = pendula.run(MAP, list={"q1": np.full(5000, 3.0)}).flip_time.values
    before = times.copy()
    gc.collect()
    pendula.run(MAP, list={"q1": np.full(5000, 2.9)})
    assert np.isfinite(before).all() and np.array_equal(times, before)


def test_the_tool_recognises_a_folder_that_arrays_made(tool):
    members = {"q1": np.linspace(2, 3, 7), "q2": np.full(7, -0.0)}
    in_memory, stored = pendula.run(MAP, list=members), pendula.run(MAP, list=members, out="out")
    xr.testing.assert_identical(in_memory, stored)
    assert Path("out/flip_time.png").exists()
    assert "already there" in tool("run", "out/study.yaml", "-o", "out")
    members["q1"][6] = np.nextafter(3, 4)
    with pytest.raises(pendula.InputError, match="overwrite"):
        pendula.run(MAP, list=members, out="out")
    assert pendula.run(MAP, list=members, out="out", overwrite=True).initial_q1[6] > 3


def test_results_of_the_last_release_open():
    with tarfile.open(TESTS / "released/77b3998.tar.gz") as archive:
        files = [each for each in archive if each.name.endswith("result.nc")]
        for number, file in enumerate(files):
            Path(str(number)).mkdir()
            Path(f"{number}/result.nc").write_bytes(archive.extractfile(file).read())
            assert_same_bits(pendula.open(str(number)), xr.load_dataset(f"{number}/result.nc"))
    assert files


def test_a_damaged_result_is_refused():
    times = pendula.run(MAP, list={"q1": np.linspace(2, 3, 9000)}, out="out").flip_time.values
    file = Path("out/result.nc")
    file.write_bytes(file.read_bytes().replace(times[-1].tobytes(), bytes(8)))
    with pytest.raises(pendula.InputError, match="'flip_time' does not match its checksum"):
        pendula.open("out")


def test_failed_members_give_a_warning_at_the_callers_line():
    with pytest.warns(pendula.PendulaWarning, match="members failed") as caught:
        pendula.run(MAP, grid={"q1": [2, 3]}, integrator={"step": 1})
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tme": 1}, "tme=1: unknown key 'tme'; did you mean 'time'?"),
        ({"parameters": {"m2": -1}}, "parameters.m2=-1: "),
        ({"parameters": {"m2": np.nan}}, "parameters.m2: nan is no finite number"),
        ({"parameters": {"m2": 1j}}, "parameters.m2: cannot use a complex"),
        ({"parameters": {3: 1}}, "parameters: the key 3"),
        ({"time": "1\0"}, "time="),
        ({"time": "\ud800"}, "time: "),
        ({"list": {"q1": [1, np.nan]}}, "list.q1: the value at index 1 is nan"),
        ({"list": {"q1": np.ma.masked_equal([1, 2], 2)}}, "list.q1: the value at index 1 is nan"),
        ({"list": {"q1": [1, 2], "q2": [1]}}, "list.q2: this has 1 value, but q1 has 2"),
        ({"list": {"q1": np.ones((2, 3))}}, "list.q1: the array has the shape (2, 3)"),
        ({"list": {"q1": [[1], [2, 3]]}}, "list.q1: the rows differ"),
        ({"list": {"q1": np.array([1j])}}, "list.q1: give an array of real numbers"),
        ({"list": {"q1": 1.0}}, "list.q1: give an array"),
        ({"list": {"q1": []}}, "list.q1: the array is empty"),
        ({"list": {"q3": [1]}}, "list.q3: "),
        ({"list": {"l1": [1, 0]}}, "list.l1: l1 would be 0"),
        ({"grid": {"q1": [1, np.inf]}}, "grid.q1: the value at index 1 is inf"),
        ({"grid": {"q1": np.zeros(100_001)}}, "grid.q1: the array has 100001 values"),
        ({"grid": {"q1": [1]}, "list": {"q1": [1]}}, "q1 is already an axis"),
        (
            {"grid": {"q1": {"from": 0, "to": 1, "count": 2**35}}},
            "run the study with the pendula command",
        ),
        ({"model": {"coordinates": ["x"], "lagrangian": "x_dot^2" + "+x" * 5000 + "+y"}}, "'y'"),
        ({"device": "gpus"}, "unknown device"),
        ({"device": None}, "device: "),
        ({"threads": -1}, "threads: "),
        ({"out": "a\0b"}, "out: "),
    ],
)
def test_bad_input_is_refused_by_name(keys, message):
    with pytest.raises(pendula.InputError, match=re.escape(message)):
        pendula.run(MAP, **keys)


def test_a_files_error_is_the_tools(tool):
    Path("bad.yaml").write_text("study: flip-time\nmodel: double-pendulum\ntime: soon\n")
    with pytest.raises(ValueError, match="^bad.yaml:3:7: ") as caught:
        pendula.run("bad.yaml")
    assert str(caught.value) in tool("run", "bad.yaml", status=2)


def test_messages_name_pythons_arguments():
    pendula.run(MAP, out="out")
    for call, message in [
        (
            lambda: pendula.run(MAP, out="out", time=0.5),
            "with out=, or replace it with overwrite=True",
        ),
        (lambda: pendula.run(MAP, out="out", time=0.5, overwrite="no"), "give True or False"),
        (lambda: pendula.run(MAP, device="fast"), 'device="fast": unknown device'),
        (lambda: pendula.run(MAP, parameters={"m2": np.ones(3)}), "under 'grid' or 'list'"),
        (lambda: pendula.run("flipmap"), "flip-map"),
        (lambda: pendula.summary("out"), "that run or open returned"),
    ]:
        with pytest.raises(pendula.InputError, match=re.escape(message)):
            call()


def test_a_path_may_start_at_home_and_end_in_the_results_file(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    result = pendula.run(MAP, out="~/out")
    assert pendula.open("home/out/result.nc").identical(result)
