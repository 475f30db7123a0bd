#!/usr/bin/env bash
# wheel.sh [FOLDER]: builds the Python package as a wheel in FOLDER, or build/wheel. The wheel holds
# the libraries that pendula needs, and so installs without their development packages.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
folder=${1:-$root/build/wheel}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/tools"
export PATH=$scratch/tools/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
pip install auditwheel patchelf
pip wheel --no-deps --wheel-dir "$scratch/plain" "$root"
rm -f "$folder"/pendula-*.whl
auditwheel repair --wheel-dir "$folder" "$scratch"/plain/*.whl 2>"$scratch/log" || {
    cat "$scratch/log" >&2
    exit 1
}
echo "The wheel is" "$folder"/pendula-*.whl
