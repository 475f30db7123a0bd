#!/usr/bin/env bash
# Builds every shipped kernel for NVIDIA's sm_90 and AMD's gfx90a, with no GPU, and prints the
# registers and spills of pd_advance. Needs `./quickstart test`, libclc-14, and for NVIDIA's counts
# ptxas on the PATH (conda-forge's cuda-nvcc-tools has it).
#   --quick   optimises only the default flip kernel, and takes the others only as far as each
#             target's intermediate code
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
work=build/gpu
rm -rf $work && mkdir -p $work
build/tests/write_kernels $work configs/flip-map.yaml configs/*.yaml

# compile KERNEL TARGET LIBRARY OUTPUT FLAG...
compile() {
    clang -x cl -cl-std=CL1.2 -w -target "$2" -S "$1" -o "$4" "${@:5}" \
        -Xclang -mlink-builtin-bitcode -Xclang "/usr/lib/clc/$3.bc"
}

report() {
    local name=${1%.cl} level=(-O3) nvidia='- -'
    [[ $quick && $name != */flip-map && $name != */flip-map.single ]] && level=(-O0 -emit-llvm)
    # Clang 14 does not know sm_90, but ptxas assembles sm_86's code for it.
    compile "$1" nvptx64--nvidiacl nvptx64--nvidiacl "$name.ptx" -march=sm_86 "${level[@]}"
    compile "$1" amdgcn--amdhsa amdgcn--amdhsa "$name.s" -mcpu=gfx90a -nogpulib "${level[@]}"
    [[ ${level[0]} == -O3 ]] || return 0
    if command -v ptxas >/dev/null; then
        nvidia=$(ptxas -v -arch=sm_90 -e pd_advance "$name.ptx" -o "$name.cubin" 2>&1 |
            awk '/spill stores/ && !seen++ {spilled = $5} /Used/ {print $5, spilled}')
    fi
    local amd
    amd=$(awk '/\.name: +pd_advance$/ {found = 1} found && /\.vgpr_count/ {registers = $2}
               found && /\.vgpr_spill_count/ {print registers, 4 * $2; exit}' "$name.s")
    # shellcheck disable=SC2086 # each holds two columns
    printf '%-30s %15s %8s %16s %8s\n' "${name##*/}" $nvidia $amd | tee "$name.row"
}

export quick=
[[ ${1-} != --quick ]] || quick=yes
export -f compile report
printf '%-30s %15s %8s %16s %8s\n' kernel 'sm_90 registers' spilled 'gfx90a registers' spilled
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\0' $work/*.cl | xargs -0 -n 1 -P "$(nproc)" bash -euo pipefail -c 'report "$0"'

read -r _ _ nvidia_spills _ amd_spills <$work/flip-map.row
if [[ $nvidia_spills != [0-] || $amd_spills != 0 ]]; then
    echo "the default flip kernel spills registers" >&2
    exit 1
fi
if grep -q '\.f64' $work/flip-map.single.ptx; then
    echo "the single-precision kernel uses doubles" >&2
    exit 1
fi
