#!/bin/sh
# report.sh [FILE]: tests and times every OpenCL device, and writes pendula-report.txt.
# It exits with 1 if any check fails, or if there is no such device.
set -u
pendula=$(dirname "$(readlink -f "$0")")/pendula
report=${1:-pendula-report.txt}

examine() {
    status=0
    date -u
    uname -srm
    nvidia-smi --query-gpu=name,driver_version,clocks.max.sm --format=csv 2>/dev/null
    "$pendula" devices
    devices=$("$pendula" devices | sed -n 's/^\(opencl:[0-9]*\) .*/\1/p')
    for device in ${devices:-opencl}; do
        echo
        "$pendula" selftest --device "$device" || status=1
        "$pendula" bench --device "$device" || status=1
    done
    [ $status = 0 ] && echo "All passed." || echo "SOMETHING FAILED."
}

examine 2>&1 | tee "$report"
echo "The report is $report"
tail -n 1 "$report" | grep -q '^All passed'
