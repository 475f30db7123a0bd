"""Uses pendula in one process with netCDF4, h5py, SciPy and Numba. Each is imported first once, and
last once."""

import subprocess
import sys
import tempfile

MODULES = ["pendula._library", "netCDF4", "h5py", "scipy.linalg", "numba"]

WORK = """
import numpy as np
total = numba.njit(parallel=True)(lambda values: values.sum())
for device in "cpu", "opencl":
    grid = {"q1": np.linspace(2, 3, 9), "q2": [0, 1]}
    times = pendula.run("flip-map", grid=grid, device=device, out=device).flip_time.values
    with netCDF4.Dataset(f"{device}/result.nc") as one, h5py.File(f"{device}/result.nc") as other:
        assert np.array_equal(one["flip_time"][:], times)
        assert np.array_equal(other["flip_time"], pendula.open(device).flip_time)
    finite = times[np.isfinite(times)]
    assert finite.size and np.isclose(total(finite**2), scipy.linalg.norm(finite) ** 2)
"""

for first in range(len(MODULES)):
    order = ", ".join(MODULES[first:] + MODULES[:first])
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", f"import {order}{WORK}"], cwd=folder, check=True)
    print("passed:", order)
