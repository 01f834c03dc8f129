#!/bin/sh
# Cargo compiles the project's own crates through this script. Unlike RUSTFLAGS, that leaves built dependencies valid.
exec "$@" -Cllvm-args=-align-all-functions=6
