"""Commit messages as rationales, beside `git log -p` of the same range."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path

import workloads
from harness import Bench, Command

COMMITS, FILES, FILES_A_COMMIT, FUNCTIONS = 200, 100, 3, 25


def history(repo: Path, env: dict[str, str]) -> None:
    """Each commit edits one function in each of three files, so most files have the lines of six commits."""
    edits: list[dict[int, str]] = [{} for _ in range(FILES)]

    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    def file(unit: int) -> str:
        text = "".join(workloads.function(unit * 3000 + index, edits[unit].get(index)) for index in range(FUNCTIONS))
        return f"M 644 inline app/group{unit // 10}/unit{unit:04}.ts\n{data(text)}"

    def commit(number: int, units: list[int]) -> str:
        message = data(f"Guard route {number}\n\nDepots close without notice.")
        return f"commit refs/heads/main\ncommitter Bench <bench@example.com> {number} +0000\n{message}{''.join(map(file, units))}"

    stream = [commit(0, list(range(FILES)))]
    for number in range(1, COMMITS + 1):
        units = [(number * 7 + step * 31) % FILES for step in range(FILES_A_COMMIT)]
        for unit in units:
            edits[unit][number * 11 % 23] = f"check{number}"
        stream.append(commit(number, units))
    subprocess.run(["git", "init", "-qb", "main"], cwd=repo, env=env, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo, env=env, check=True, input="".join(stream).encode())
    for args in ("reset -q --hard", "repack -adfq"):
        subprocess.run(["git", *args.split()], cwd=repo, env=env, check=True)


def run(bench: Bench) -> None:
    repo, env, commits = bench.folder(), bench.environment(), f"HEAD~{COMMITS}..HEAD"
    history(repo, env)
    coverage: Command = [bench.ovr, "coverage", commits, "--commits", "--strict", "--json"]
    report = json.loads(bench.call(coverage, repo, env))
    if len(report["rationales"]) != COMMITS * FILES_A_COMMIT:
        raise RuntimeError(f"{len(report['rationales'])} rationales came from {COMMITS} commits")
    ours, theirs = bench.timed(
        lambda: bench.call(coverage, repo, env), lambda: bench.call(["git", "log", "-p", commits], repo, env)
    )
    bench.ratio(f"coverage --commits / git log -p, {COMMITS} commits", ours, theirs, 3)
