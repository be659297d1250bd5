"""What every benchmark shares: a private home, sample repositories, timing and the report."""

from __future__ import annotations

import itertools
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import workloads
from screen import Screen

Command = Sequence[str | Path]


class Bench:
    def __init__(self, ovr: Path, scratch: Path, runs: int) -> None:
        self.ovr = ovr
        self.runs = runs
        self.missed = False
        self._scratch = scratch
        self._serial = itertools.count()
        self._workloads: dict[str, Path] = {}

    def folder(self) -> Path:
        """A new, empty one."""
        path = self._scratch / str(next(self._serial))
        path.mkdir()
        return path

    def environment(self) -> dict[str, str]:
        """With a home and a data folder of its own, both empty."""
        home = self.folder()
        return {"PATH": os.environ["PATH"], "HOME": str(home), "OVR_HOME": str(home / "ovr"), "LANG": "C.UTF-8"}

    def workload(self, name: str) -> Path:
        """A shared repository with uncommitted edits, and `../rationales.json`. It is "real", or one of `workloads.SHAPES`."""
        if name not in self._workloads:
            self._workloads[name] = workloads.make(name, self.folder(), self.environment())
        return self._workloads[name]

    def call(self, command: Command, folder: Path, env: dict[str, str], codes: Sequence[int] = (0,)) -> bytes:
        done = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode not in codes:
            raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr.decode()}")
        return done.stdout

    def protocol(self, folder: Path, env: dict[str, str], *args: str | Path) -> Any:
        return json.loads(self.call([self.ovr, "protocol", *args], folder, env))

    def attach(self, folder: Path, env: dict[str, str]) -> dict[str, str]:
        """Starts a ticket, and returns `env` with its TICKET_ID and SESSION_KEY."""
        ticket = self.protocol(folder, env, "create", "--objective", "Measure")["ticket"]["id"]
        key = self.protocol(folder, env, "attach", "--ticket-id", ticket)["session"]["sessionKey"]
        return {**env, "TICKET_ID": ticket, "SESSION_KEY": key}

    def console(self, args: Command, folder: Path, env: dict[str, str]) -> Screen:
        return Screen([self.ovr, *args], folder, env)

    def timed(self, *actions: Callable[[], object]) -> list[float]:
        """The median milliseconds of each action. They take turns, so that a busy moment costs all alike."""

        def once(action: Callable[[], object]) -> float:
            began = time.perf_counter()
            action()
            return (time.perf_counter() - began) * 1000

        rounds = [[once(action) for action in actions] for _ in range(self.runs + 1)]
        return [statistics.median(column) for column in zip(*rounds[1:])]

    def ratio(self, what: str, ours: float, theirs: float, limit: float | None, unit: str = "ms") -> None:
        self._line(what, f"{ours:.1f} / {theirs:.1f} {unit}", ours / theirs, limit, "x")

    def figure(self, what: str, value: float, limit: float | None, unit: str) -> None:
        self._line(what, "", value, limit, f" {unit}")

    def skip(self, what: str, why: str) -> None:
        print(f"  {what:<58}not measured: {why}", flush=True)

    def _line(self, what: str, detail: str, value: float, limit: float | None, unit: str) -> None:
        missed = limit is not None and value > limit
        self.missed |= missed
        verdict = "no target" if limit is None else f"at most {limit:g}: {'MISSED' if missed else 'met'}"
        print(f"  {what:<58}{detail:>26}{value:9.2f}{unit:<7} {verdict}", flush=True)
