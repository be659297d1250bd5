"""`ovr coverage --json` beside git's own diff, and beside itself on a tenth of the files."""

from __future__ import annotations

import workloads
from harness import Bench, Command


def run(bench: Bench) -> None:
    huge, large, env = bench.workload("huge"), bench.workload("large"), bench.environment()
    coverage: Command = [bench.ovr, "coverage", "--json", "--rationales", "../rationales.json"]
    ours, git, smaller = bench.timed(
        lambda: bench.call(coverage, huge, env, codes=[1]),
        lambda: bench.call(["git", "diff", "-U0", "HEAD"], huge, env),
        lambda: bench.call(coverage, large, env, codes=[1]),
    )
    bench.ratio("huge: coverage / git diff -U0 HEAD", ours, git, 1.5)
    bench.ratio("coverage, huge / large", ours, smaller, 12)

    # Here both sides of every file have to be lexed.
    paths = workloads.write_units("huge", huge, edited=False)
    for file in (huge / path for path in paths):
        file.write_text(file.read_text().replace("\n  ", "\n\t"))
    ours, git = bench.timed(
        lambda: bench.call(coverage[:3], huge, env), lambda: bench.call(["git", "diff", "-U0", "HEAD"], huge, env)
    )
    workloads.write_units("huge", huge, edited=True)
    bench.ratio("huge, only re-indented: coverage / git diff -U0 HEAD", ours, git, None)
