#!/bin/sh
# Cargo compiles the project's own crates through this script. Unlike RUSTFLAGS, that leaves built dependencies valid.
# Line tables change no code, and let a profile from perf name the functions that were inlined.
[ "$(uname)" != Linux ] || set -- "$@" -Cdebuginfo=1 -Cstrip=none
exec "$@" -Cllvm-args=-align-all-functions=6
