"""Full-text search with 5,000 finished tickets beside 50. Their texts are random words."""

from __future__ import annotations

import contextlib
import itertools
import json
import random
import sqlite3
import string
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from harness import Bench

NEEDLE = "zygote"
MATCHES = 5
RATIONALES = 8
STAMP = "2026-01-01T00:00:00.000Z"


def stocked(bench: Bench, tickets: int) -> tuple[Path, dict[str, str]]:
    """The real command makes the store, and rows are added to it. `MATCHES` tickets have the needle in a rationale."""
    folder, env = bench.workload("small"), bench.environment()
    bench.protocol(folder, env, "create", "--objective", "First")
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 10))) for _ in range(20_000)]
    # As in prose, a word's frequency falls with its rank.
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def text(words: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=weights, k=words))

    with contextlib.closing(sqlite3.connect(Path(env["OVR_HOME"], "ovr.sqlite"))) as store, store:

        def add(table: str, **row: str | int) -> str:
            row |= {"id": str(uuid.uuid4()), "created_at": STAMP}
            store.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()])
            return str(row["id"])

        for number in range(tickets):
            ticket = add("tickets", title=text(6), status="complete", priority="medium", updated_at=STAMP)
            add("objectives", ticket_id=ticket, position=0, objective=text(40), state="complete")
            add("deliveries", ticket_id=ticket, round=1, summary=text(60), skipped_check=0)
            for index in range(RATIONALES):
                why = text(20) + (f" {NEEDLE}" if index == 0 and number % (tickets // MATCHES) == 0 else "")
                words = {"label": text(4), "summary": text(20), "why": why, "impact": text(12)}
                add("rationales", ticket_id=ticket, file_path=f"src/{text(1)}.rs", folder="", hunks="[]", **words)
    return folder, env


def run(bench: Bench) -> None:
    def search(store: tuple[Path, dict[str, str]]) -> Callable[[], None]:
        def once() -> None:
            found = json.loads(bench.call([bench.ovr, "tickets", "--search", NEEDLE, "--json"], *store))
            if len(found) != MATCHES:
                raise RuntimeError(f"the search found {len(found)} tickets, and not {MATCHES}")

        return once

    many, few = search(stocked(bench, 5_000)), search(stocked(bench, 50))
    began = time.perf_counter()
    many()
    bench.figure("first search, which indexes 5,000 tickets", time.perf_counter() - began, None, "s")
    with_many, with_few = bench.timed(many, few)
    bench.ratio("search, 5,000 finished tickets / 50", with_many, with_few, 2)
