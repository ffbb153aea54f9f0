#!/usr/bin/env python3
"""Times a WASI command in wasmtime, with wasmtime's own fuel metering on.

Usage: wasmtime_fuel.py MODULE ARG...

It prints the seconds that instantiating and running took, and then the program's
output. Compiling is not timed. It needs 'pip install wasmtime'.
"""

import sys
import tempfile
import time
from pathlib import Path

import wasmtime

AMPLE_FUEL = 2**62


def run(path: Path, args: list[str], output: Path) -> float:
    """Runs the module with its standard output in a file, and returns the seconds."""
    config = wasmtime.Config()
    config.consume_fuel = True
    engine = wasmtime.Engine(config)
    module = wasmtime.Module.from_file(engine, path)
    linker = wasmtime.Linker(engine)
    linker.define_wasi()

    wasi = wasmtime.WasiConfig()
    wasi.argv = [path.stem, *args]
    wasi.stdout_file = str(output)
    wasi.inherit_stderr()
    store = wasmtime.Store(engine)
    store.set_wasi(wasi)
    store.set_fuel(AMPLE_FUEL)

    began = time.perf_counter()
    start = linker.instantiate(store, module).exports(store).get("_start")
    if not isinstance(start, wasmtime.Func):
        sys.exit(f"{path} is not a WASI command: it does not export _start.")
    try:
        start(store)
    except wasmtime.ExitTrap as ending:
        if ending.code != 0:
            sys.exit(f"{path} exited with code {ending.code}.")
    return time.perf_counter() - began


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "stdout")
        seconds = run(Path(sys.argv[1]), sys.argv[2:], output)
        print(f"{seconds:.6f}")
        print(output.read_text(encoding="utf-8"), end="")


if __name__ == "__main__":
    main()
