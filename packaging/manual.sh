#!/bin/sh
# manual.sh TOOL TEMPLATE OUTPUT: the man page, with its commands taken from the tool's own help.
set -eu
tool=$1

commands() {
    for command in $("$tool" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
        "$tool" "$command" --help | sed -E \
            -e '/^$/d; /^  -h, --help/d' \
            -e 's/^Usage: (.*)/.SS "\1"/' \
            -e 's/^ +(-(., )?[^ ]*( [A-Z][^ ]*)?) +(.*)/.TP\n.B "\1"\n\4/' \
            -e 's/^Example: (.*)/.PP\nExample:\n.B "\1"/' \
            -e 's/-/\\-/g'
    done
}

commands >"$3.commands"
sed -e "s/@VERSION@/$("$tool" --version)/" -e "/@COMMANDS@/{r $3.commands" -e 'd;}' "$2" | gzip -9n >"$3"
rm "$3.commands"
