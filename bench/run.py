#!/usr/bin/env python3
"""Runs the benchmarks: python3 bench/run.py [--ovr PATH] [--runs N] [NAME ...].

Every figure is set against another from the same run. It needs `pip install pyte`, and
`tuicr` and `gitui` on PATH for the comparisons with them.
"""

from __future__ import annotations

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from harness import Bench

HERE = Path(__file__).resolve().parent
SUPPORT = {"run", "harness", "screen", "workloads"}


def main() -> int:
    known = sorted(file.stem for file in HERE.glob("*.py") if file.stem not in SUPPORT)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    parser.add_argument("--ovr", type=Path, help="the binary; without it, a release build is made")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    if args.ovr is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=HERE.parent, check=True)
    binary: Path = (args.ovr or HERE.parent / "target/release/ovr").resolve()
    with tempfile.TemporaryDirectory(prefix="ovr-bench-") as scratch:
        bench = Bench(binary, Path(scratch), args.runs)
        for name in args.names or known:
            print(f"\n{name}", flush=True)
            importlib.import_module(name).run(bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
