"""How the package shares a process: threads, signals, forks, memory and settings."""

import ctypes
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pendula
import pytest
import xarray as xr
from pendula import _library

PRELUDE = """
    import os, signal, sys, threading, time
    import numpy as np, pendula
    SHORT = dict(study="flip-time", model="double-pendulum", time=10, list={"q1": [2.5, 3]})
    ENDLESS = SHORT | dict(time=1e12, list={"q1": [3.0] * 8 + [1.6], "q2": [0.0] * 8 + [1.1]})
    ENDLESS["study"], ENDLESS["samples"] = "trajectory", 2
"""


def test_threads_run_at_once_with_and_without_folders():
    def run(number, folder=None):
        model = "double-pendulum" if number % 2 else "compound-double-pendulum"
        grid = {"q1": np.linspace(2, 3, 20 + number)}
        return pendula.run(study="flip-time", model=model, time=10, grid=grid, out=folder)

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda i: run(i, f"out{i}" if i % 3 else None), range(24)))
    for number, result in enumerate(found):
        xr.testing.assert_identical(result, run(number))


def test_ctrl_c_stops_a_run_that_shows_a_bar_and_holds_no_gil(script):
    """Another thread can send the signal only if the run has released the GIL."""
    ended = script(f"""{PRELUDE}
    class Terminal:
        def write(self, text):
            if "Integrating:" in text and not hasattr(self, "has_bar"):
                self.has_bar = True
                threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        def flush(self):
            pass
    sys.stderr = Terminal()
    try:
        pendula.run(ENDLESS)
    except KeyboardInterrupt:
        print("stopped", pendula.run(SHORT).status.values)
    """)
    assert ended.stdout == "stopped [0 0]\n"


def test_a_run_in_a_folder_saves_on_ctrl_c_and_resumes(script):
    study = {"model": "double-pendulum", "time": 3e4, "samples": 2, "picture": "none"}
    study |= {"study": "trajectory", "initial": {"q1": 2, "q2": 2}}
    script(f"""{PRELUDE}
    import glob
    def interrupt():
        while not glob.glob("out/pendula-work/*.state"):
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        pendula.run({study}, out="out", checkpoint_every=0.01)
        sys.exit("the run was not stopped")
    except KeyboardInterrupt:
        pass
    """)
    with pytest.raises(pendula.InputError, match="unfinished"):
        pendula.open("out")
    assert pendula.open("out", partial=True).status == 5
    xr.testing.assert_identical(pendula.run(study, out="out"), pendula.run(study))


def test_ctrl_c_does_not_wait_for_a_compiler_but_the_next_run_in_a_folder_does(script):
    ended = script(f"""{PRELUDE}
    from pendula._watch import Watch
    may_end = threading.Event()
    def compile(*_):
        os.kill(os.getpid(), signal.SIGINT)
        may_end.wait(10)
        print("compiled")
    try:
        Watch().run(compile, shows_bar=False, saves=True)
    except KeyboardInterrupt:
        print("interrupted")
    threading.Timer(0.1, may_end.set).start()
    Watch().run(lambda *_: print("resumed"), shows_bar=False, saves=True)
    """)
    assert ended.stdout.split() == ["interrupted", "compiled", "resumed"]


def test_a_forked_child_runs_and_refuses_its_parents_opencl(script):
    """The forks come while another thread is within the library."""
    ended = script(f"""{PRELUDE}
    expected = pendula.run(SHORT, device="opencl", out="parent")
    busy = True
    def read():
        while busy:
            pendula.open("parent"), pendula.run(SHORT)
    reader = threading.Thread(target=read)
    reader.start()
    for i in range(6):
        if (child := os.fork()) == 0:
            assert pendula.run(SHORT, out=f"child{{i}}").identical(expected)
            try:
                pendula.run(SHORT, device="opencl")
            except pendula.RunError as error:
                print(error, flush=True)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
    busy = False
    """)
    assert ended.stdout.count("forked after it started") == 6


def test_kernels_stay_loaded_and_calls_do_not_grow_the_process(script):
    ended = script(
        f"""{PRELUDE}
    import ctypes, gc, shutil
    class Heap(ctypes.Structure):
        _fields_ = [("counts", ctypes.c_size_t * 10)]
    measure = ctypes.CDLL(None).mallinfo2
    measure.restype = Heap
    def allocated():
        gc.collect()
        counts = measure().counts
        return counts[4] + counts[7] + 16 * sys.getallocatedblocks()  # mapped, and from the heap
    def call(times):
        for i in range(times):
            pendula.run(SHORT, parameters={{"m2": 1 + i / 1000}}, device="cpu")
    call(100)
    shutil.rmtree("cache")
    before = allocated()
    call(500)
    print(allocated() - before, os.path.exists("cache"))
    """,
        PENDULA_CACHE_DIR="cache",
        PENDULA_QUICK_BUILD="0",
    )
    growth, used_cache = ended.stdout.split()
    assert int(growth) < 50_000 and used_cache == "False"


def test_the_process_keeps_its_settings(script):
    script(f"""{PRELUDE}
    import ctypes
    libc = ctypes.CDLL(None)
    libc.getenv.restype = ctypes.c_char_p
    def settings():
        attributes, size = ctypes.create_string_buffer(256), ctypes.c_size_t()
        libc.pthread_getattr_default_np(attributes)
        libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
        caught = [line for line in open("/proc/self/status") if line.startswith("SigCgt")]
        return size.value, libc.getenv(b"HDF5_USE_FILE_LOCKING"), caught
    pendula.run, threading.Thread().start()
    before = settings()
    for device in "cpu", "opencl":
        pendula.run(SHORT, device=device, threads=2, out=device)
    assert settings() == before, (before, settings())
    """)


@pytest.mark.skipif("STAND_IN" not in os.environ, reason="needs the stand-in for CUDA")
def test_nvrtc_is_found_in_nvidias_wheel_by_the_package_and_the_command(script):
    stand_in = Path(os.environ["STAND_IN"])
    for folder, name in ("driver", "libcuda.so.1"), ("site/nvidia/cu13/lib", "libnvrtc.so.13"):
        Path(folder).mkdir(parents=True)
        Path(folder, name).symlink_to(stand_in / name)
    ended = script(
        f"""{PRELUDE}
    import subprocess
    for _ in range(2):  # the second on another thread, with the kernels kept
        assert pendula.run(SHORT, device="cuda").identical(pendula.run(SHORT, device="cpu"))
    open("map.yaml", "w").write("study: flip-time\\nmodel: compound-double-pendulum\\ntime: 1")
    subprocess.run([sys.executable, "-m", "pendula", "run", "map.yaml", "--device=cuda"], check=True)
    print(*[line for line in open("/proc/self/maps") if "libnvrtc" in line], flush=True)
    pendula._library.library.pd_release_kernels()
    """,
        LD_LIBRARY_PATH="driver",
        PYTHONPATH=f"{os.environ['PYTHONPATH']}:site",
        PENDULA_CACHE_DIR="cache",
    )
    assert "on cuda:0 (Stand-in), with newly built kernels" in ended.stdout
    assert str(stand_in.resolve() / "libnvrtc") in ended.stdout


def test_the_declarations_match_the_header():
    checks = [
        f"{name} == {value}" for name, value in vars(_library).items() if name.startswith("PD_")
    ]
    for name, declared in vars(_library).items():
        if name.startswith("pd_"):
            checks.append(f"sizeof({name}) == {ctypes.sizeof(declared)}")
            for field, kind in declared._fields_:
                checks.append(f"offsetof({name}, {field}) == {getattr(declared, field).offset}")
                checks.append(f"sizeof(({name} *)0)->{field} == {ctypes.sizeof(kind)}")
    header = Path(__file__).parents[2] / "host/include/pendula.h"
    source = "".join(f'_Static_assert({check}, "{check}");\n' for check in checks)
    command = ["cc", "-fsyntax-only", "-include", header, "-x", "c", "-"]
    assert len(checks) > 100
    subprocess.run(command, input=source, text=True, check=True)
