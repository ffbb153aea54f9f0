#!/usr/bin/env bash
# Stops the local cluster, and deletes its data. Run it or source it.
"$(dirname "${BASH_SOURCE[0]:-$0}")/../quorate" cluster delete "$@"
