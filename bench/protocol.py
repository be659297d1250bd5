"""An agent's calls against `git status`, and the memory that an upload takes."""

from __future__ import annotations

import itertools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import workloads
from harness import Bench

UPLOAD_MIB = 100

# A child's peak counts its parent's memory up to the exec, so the parent is a bare interpreter.
PEAK_OF_CHILD = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run(bench: Bench) -> None:
    small = bench.workload("small")
    env = bench.attach(small, bench.environment())
    ours, theirs = bench.timed(
        lambda: bench.protocol(small, env, "write-context", "--key", "arch", "--value", '"monorepo"'),
        lambda: bench.call(["git", "status"], small, env),
    )
    bench.ratio("write-context / git status, small", ours, theirs, 5)
    checkpoints(bench)
    gaps_after_turns(bench)
    gaps_of_a_rewrite(bench)
    uploads(bench, small, env)


def checkpoints(bench: Bench) -> None:
    """Each checkpoint has a new edit to store, as well as the edits that were there at the first."""
    monorepo = bench.workload("monorepo")
    env = bench.attach(monorepo, bench.environment())
    edited, edits = monorepo / "edited.txt", itertools.count()

    def checkpoint() -> None:
        edited.write_text(f"{next(edits)}\n")
        bench.protocol(monorepo, env, "update", "--summary", "So far.")

    ours, theirs = bench.timed(checkpoint, lambda: bench.call(["git", "status"], monorepo, env))
    edited.unlink()
    bench.ratio("a later checkpoint / git status, monorepo", ours, theirs, 3)


def gaps_after_turns(bench: Bench) -> None:
    """Each turn edits another line of one file of 5,000, and records a rationale for that line."""

    def after(turns: int) -> tuple[Path, dict[str, str]]:
        repo = bench.folder()
        lines = "".join(workloads.function(serial, None) for serial in range(417)).splitlines(keepends=True)
        workloads.put(repo / "long.ts", "".join(lines))
        workloads.commit_all(repo, bench.environment())
        env = bench.attach(repo, bench.environment())
        for line in range(2, 12 * turns, 12):
            lines[line] = lines[line].replace("client.get", "cache.fetch")
            workloads.put(repo / "long.ts", "".join(lines))
            record(bench, repo, env, "long.ts", f"Line {line + 1}", [f"@@ -{line + 1} +{line + 1} @@"])
        return repo, env

    late, early = after(150), after(15)
    times = bench.timed(lambda: bench.protocol(*late, "gaps"), lambda: bench.protocol(*early, "gaps"))
    bench.ratio("gaps after 150 turns / after 15", times[0], times[1], 2)


def gaps_of_a_rewrite(bench: Bench) -> None:
    """With so few distinct lines, nearly all the time goes into finding the hunks."""
    repo, choices = bench.folder(), random.Random(1)

    def rewrite() -> None:
        workloads.put(repo / "table.ts", "".join(f"rows.push({choices.randrange(50)});\n" for _ in range(200_000)))

    rewrite()
    workloads.commit_all(repo, bench.environment())
    env = bench.attach(repo, bench.environment())
    rewrite()
    for state in ("unexplained", "explained"):
        ours, theirs = bench.timed(lambda: bench.protocol(repo, env, "gaps"), lambda: bench.call(["git", "diff"], repo, env))
        bench.ratio(f"gaps on 200,000 rewritten lines, {state} / git diff", ours, theirs, 1.5)
        record(bench, repo, env, "table.ts", "New rows", [])


def record(bench: Bench, repo: Path, env: dict[str, str], path: str, label: str, headers: list[str]) -> None:
    words = {"label": label, "summary": "It reads the cache.", "why": "The depot is slow.", "impact": "Fewer calls."}
    rationale = {**words, "file_path": path, "hunks": [{"header": header} for header in headers]}
    bench.protocol(repo, env, "record-change-rationales", "--change-rationales-json", json.dumps([rationale]))


def uploads(bench: Bench, folder: Path, env: dict[str, str]) -> None:
    file = bench.folder() / "upload"
    with file.open("wb") as out:
        for _ in range(UPLOAD_MIB):
            out.write(os.urandom(1 << 20))

    def peak(env: dict[str, str]) -> float:
        upload: list[str | Path] = [bench.ovr, "protocol", "artifact-upload-file", "--file", file]
        return int(bench.call([sys.executable, "-S", "-c", PEAK_OF_CHILD, *upload], folder, env).split()[-1]) / 1024

    what = f"memory for a {UPLOAD_MIB} MiB upload"
    bench.figure(f"{what}, direct", peak(env), 30, "MiB")
    env = {**env, "OVR_TOKEN": "benchmark"}
    serve: list[str | Path] = [bench.ovr, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout is not None
            bench.figure(f"{what}, HTTP client", peak({**env, "OVR_URL": server.stdout.readline().split()[-1]}), 30, "MiB")
            status = Path(f"/proc/{server.pid}/status").read_text()
            bench.figure(f"{what}, server", int(status.split("VmHWM:")[1].split()[0]) / 1024, 30, "MiB")
        finally:
            server.terminate()
