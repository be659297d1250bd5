"""The inbox with 10,000 tickets beside one with 100, and the console at rest."""

from __future__ import annotations

import contextlib
import sqlite3
import statistics
import time
import uuid
from pathlib import Path

from harness import Bench

WORDS = ["retry", "cache", "upload", "invoice", "session", "search", "index", "token", "export", "queue", "schema", "report"]
STATUSES = ["complete"] * 6 + ["review", "execute", "draft", "blocked"]
PRIORITIES = ["low", "medium", "high", "urgent"]
# It is in the title of the oldest finished ticket, which no first screen shows.
NEEDLE = "zygote"
REST_SECONDS = 5


def stocked(bench: Bench, tickets: int) -> tuple[Path, dict[str, str]]:
    """One ticket is made by the real command, and its row is copied."""
    folder, env = bench.workload("small"), bench.environment()
    bench.protocol(folder, env, "create", "--objective", "First")

    def row(n: int) -> tuple[str, ...]:
        title = f"Fix the {WORDS[n % 12]} of each {WORDS[n // 12 % 12]}, part {n}" if n else f"Rename the {NEEDLE} pool"
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000000Z", time.gmtime(time.time() - 60 * (tickets - n)))
        return str(uuid.uuid4()), title, STATUSES[n % 10], PRIORITIES[n // 10 % 4], stamp

    with contextlib.closing(sqlite3.connect(Path(env["OVR_HOME"], "ovr.sqlite"))) as store, store:
        store.executemany(
            """INSERT INTO tickets (id, project_id, title, status, priority, agent, waiting_since, created_at, updated_at)
               SELECT ?1, project_id, ?2, ?3, ?4, 'codex', ?5, ?5, ?5 FROM tickets WHERE sequence = 1""",
            map(row, range(tickets - 1)),
        )
    return folder, env


def open_and_filter(bench: Bench, folder: Path, env: dict[str, str]) -> tuple[float, float]:
    """The time until the first rows, and until a filter has its answer from the full list."""
    with bench.console([], folder, env) as screen:
        first_rows = screen.until("To review")
        # The count appears with the full list, which the filter needs.
        opened = screen.until(" tickets")
        screen.press("/")
        typed = screen.type(NEEDLE)
        return first_rows, opened + screen.until(f"the {NEEDLE} pool") - typed


def run(bench: Bench) -> None:
    stores = [stocked(bench, 10_000), stocked(bench, 100)]
    rounds = [[open_and_filter(bench, *store) for store in stores] for _ in range(bench.runs)]
    many, few = ([statistics.median(times) for times in zip(*column)] for column in zip(*rounds))
    bench.ratio("first rows, 10,000 tickets / 100", many[0], few[0], 2)
    bench.ratio("open and filter, 10,000 tickets / 100", many[1], few[1], 2)

    for name, args, shown in [("inbox", [], " tickets"), ("review", ["diff"], " gaps")]:
        with bench.console(args, *stores[0]) as screen:
            screen.until(shown)
            screen.quiet(1.5)
            before = screen.cpu_seconds()
            written = screen.quiet(REST_SECONDS)
            bench.figure(f"{name} at rest: CPU", 100 * (screen.cpu_seconds() - before) / REST_SECONDS, 0.5, "%")
            bench.figure(f"{name} at rest: output", written, 0, "bytes")
