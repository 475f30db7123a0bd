#!/bin/sh
# Runs a command in a network namespace that has only a loopback interface, because MPI's launchers
# listen on every address whatever their flags say. Needs root, or user namespaces.
PATH=$PATH:/usr/sbin:/sbin
[ "$(id -u)" = 0 ] || exec unshare --map-root-user "$0" "$@"
exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
