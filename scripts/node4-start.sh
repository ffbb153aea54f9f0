#!/usr/bin/env bash
# Starts the local cluster, and returns when it is ready. Run it or source it.
"$(dirname "${BASH_SOURCE[0]:-$0}")/../quorate" cluster start "$@"
