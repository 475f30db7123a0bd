#!/usr/bin/env bash
# manual.sh TOOL DOCS: runs the manual's pendula commands and Python, page by page, on small grids.
set -euo pipefail
tool=$1 docs=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

shrink() {
    sed -E 's/(count[:=] ?)[0-9]{3,}/\124/g; s/samples: [0-9]{4}/samples: 25/'
}

pendula() {
    local words status=0
    mapfile -t words < <(printf '%s\n' "$@" | shrink)
    "$tool" "${words[@]}" | shrink || status=$?
    [[ $status == 0 || $1.$status == status.75 ]]
}

# Blocks that open with a comment that names a file become that file.
write_files() {
    shrink <"$1" | awk '/^```/ {file = ""; opening = length > 3; next}
        opening && /^# [a-z-]+\.(yaml|py)$/ {file = $2} {opening = 0} file {print >file}'
}

commands=0
for page in "$docs"/tutorial.md "$docs"/*.md; do
    folder=$scratch/${page##*/}
    [[ ! -e $folder ]] || continue
    case $page in
    */pictures.md | */results.md) cp -r "$scratch/tutorial.md" "$folder" ;;
    *) mkdir "$folder" ;;
    esac
    cd "$folder"
    write_files "$page"
    # selftest, bench and explore have suites of their own.
    while read -r line; do
        echo "${page##*/}: $line"
        eval "$line" >/dev/null </dev/null
        commands=$((commands + 1))
    done < <(grep -E '^    (pendula |poster=)' "$page" | grep -vE 'pendula (selftest|bench|explore)')
    for script in *.py; do
        [[ ! -e $script ]] || "${PYTHON:-/usr/bin/python3}" "$script"
    done
done
((commands > 15)) && [[ -s $scratch/results.md/survival.txt ]]
