"""`ovr coverage --json` beside git's own diff, and beside itself on a tenth of the files."""

from __future__ import annotations

from harness import Bench


def run(bench: Bench) -> None:
    huge, large, env = bench.workload("huge"), bench.workload("large"), bench.environment()
    coverage = [bench.ovr, "coverage", "--json", "--rationales", "../rationales.json"]
    ours, git, smaller = bench.timed(
        lambda: bench.call(coverage, huge, env, codes=[1]),
        lambda: bench.call(["git", "diff", "-U0", "HEAD"], huge, env),
        lambda: bench.call(coverage, large, env, codes=[1]),
    )
    bench.ratio("huge: coverage / git diff -U0 HEAD", ours, git, 1.5)
    bench.ratio("coverage, huge / large", ours, smaller, 12)
