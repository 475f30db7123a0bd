#!/usr/bin/env bash
# Builds the wheel, and tries it in a fresh virtual environment outside the checkout, beside PyPI's
# present releases: in every order of import with those that bring their own HDF5, OpenMP or LLVM;
# under the Python tests; and in the notebooks.
set -euo pipefail
root=$(readlink -f "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$root/packaging/wheel.sh" wheel
python3 -m venv venv
export PATH=$scratch/venv/bin:$PATH XDG_CACHE_HOME=$root/build/tests/cache
unset PYTHONPATH
pip install --quiet --disable-pip-version-check wheel/*.whl \
    h5py ipykernel nbclient netCDF4 numba pytest scipy sympy

package=$(python -c 'import pendula; print(pendula.__path__[0])')
if ldd "$package"/{libpendula.so,bin/pendula} | grep -E 'netcdf|hdf5|cairo|icu|gomp' | grep -v "$scratch"; then
    echo "the wheel needs these libraries of the machine's" >&2
    exit 1
fi
pendula examples flip-map | pendula run - -o map --quiet --set grid.q1.count=64
test -s map/flip_time.png

python "$root/tests/packaging/import_orders.py"
python -B -m pytest -q -p no:cacheprovider "$root/tests/python"
(cd "$root/docs/notebooks" && jupyter execute ./*.ipynb)
