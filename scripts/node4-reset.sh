#!/usr/bin/env bash
# Replaces the local cluster with a new, empty and open one, and starts that. Run it or source it.
"$(dirname "${BASH_SOURCE[0]:-$0}")/../quorate" cluster reset --open --drills "$@"
