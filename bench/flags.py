"""What flags cost: each figure beside the same with every kind turned off, when no rule runs."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

import viewers
from harness import Bench, Command

KINDS = "test-removed test-skipped test-weakened check-silenced guardrail dependency secret sensitive stub hidden thin"


def run(bench: Bench) -> None:
    on, off = bench.environment(), bench.environment()
    Path(off["OVR_HOME"]).mkdir()
    Path(off["OVR_HOME"], "config.toml").write_text(f"[flags]\noff = {json.dumps(KINDS.split())}\n")
    coverage: Command = [bench.ovr, "coverage", "--json", "--rationales", "../rationales.json"]
    for name, limit in (("huge", 1.5), ("typical", None)):
        repo = bench.workload(name)
        with_flags, without = bench.timed(*(partial(bench.call, coverage, repo, env, codes=[1]) for env in (on, off)))
        bench.ratio(f"{name}: coverage, with flags / without", with_flags, without, limit)

    def look(env: dict[str, str]) -> viewers.Figures:
        return viewers.look(bench.console(viewers.DIFF, bench.workload("huge"), env), keys=False)

    # Both should be 1. The limit leaves room for the noise between two runs of the same program.
    found = viewers.in_turn(bench.runs, {"on": lambda: look(on), "off": lambda: look(off)})
    for figure, what in (("text", "first changed line"), ("gaps", "count of gaps")):
        bench.ratio(f"huge: {what}, with flags / without", found["on"][figure], found["off"][figure], 1.1)
