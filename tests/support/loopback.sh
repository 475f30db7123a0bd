#!/bin/sh
# Runs a command in a network namespace that has only a loopback interface, because MPI's launchers
# listen on every address whatever their flags say. Needs root, or user namespaces.
PATH=$PATH:/usr/sbin:/sbin
[ "$(id -u)" = 0 ] || as_root=--map-root-user
exec unshare ${as_root:-} --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
