#!/usr/bin/env bash
# Prepares the local cluster: four nodes, open to every writer, with drills on. Run it or source it.
"$(dirname "${BASH_SOURCE[0]:-$0}")/../quorate" cluster init --open --drills "$@"
