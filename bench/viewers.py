"""The review screen beside tuicr and gitui, and a delivered ticket beside the same change without one."""

from __future__ import annotations

import re
import shutil
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import workloads
from harness import Bench
from screen import Screen

DOWN, PAGE_DOWN = "\x1b[B", "\x1b[6~"
DIFF = ["diff", "--rationales", "../rationales.json"]
Figures = dict[str, float]
Viewer = Callable[[], Figures]

# The most that ovr may take: until it is usable, against gitui's first line; until that is in colour, against tuicr.
LIMITS: dict[str, tuple[float | None, float | None]] = {
    "typical": (0.6, 0.8),
    "huge": (1, 0.2),
    "monorepo": (0.7, 0.8),
    "deep-file": (None, 1),
    "real": (None, None),
}
# Long enough for either program to load all of the workload "huge".
MEMORY_SECONDS = 4
START_SECONDS = 1.2


def is_usable(screen: Screen) -> bool:
    """Keys act from the frame that has the first changed line and the count of all files."""
    return "firstEdit" in screen.text() and re.search(r"of [\d,]+ read", screen.text()) is not None


def look(screen: Screen, keys: bool, counts_gaps: bool = True) -> Figures:
    with screen:
        awaited: dict[str, Callable[[], bool]] = {
            "text": lambda: "firstEdit" in screen.text(),
            "colour": lambda: screen.colours_from(*workloads.FIRST_WORDS) >= 3,
        }
        if counts_gaps:
            awaited["usable"] = lambda: is_usable(screen)
            awaited["gaps"] = lambda: re.search(r"(no|\d) gaps?\b", screen.text()) is not None
        figures: Figures = {}
        # Output is stamped as it comes. To draw it any sooner would take a core from the program.
        time.sleep(START_SECONDS)
        while awaited:
            arrived = screen.until(lambda: any(holds() for holds in awaited.values()))
            for name in [name for name, holds in awaited.items() if holds()]:
                figures[name] = arrived
                del awaited[name]
        screen.quiet(1)
        if keys:
            lines, pages = [screen.press(DOWN) for _ in range(60)], [screen.press(PAGE_DOWN) for _ in range(10)]
            figures["key"] = statistics.median(delay for delay, _ in lines)
            figures["line"], figures["page"] = (statistics.fmean(size for _, size in presses) for presses in (lines, pages))
        return figures


def gitui(screen: Screen) -> Figures:
    """It shows a diff only once a file is chosen, below its folders. The wait before those keys is not counted."""
    with screen:
        listed = screen.until(workloads.FIRST_FILE)
        top = screen.text().split(workloads.FIRST_FILE)[0]
        sent = screen.type(DOWN * top.count("▾"))
        return {"text": listed + screen.until("firstEdit") - sent}


def usable(screen: Screen) -> Figures:
    with screen:
        return {"usable": screen.until(lambda: is_usable(screen))}


def memory(screen: Screen) -> Figures:
    """Sampling takes a core, so it has runs of its own."""
    with screen:
        peak = screen.peak_mib(MEMORY_SECONDS)
        screen.until("firstEdit")
        return {"memory": peak}


def in_turn(runs: int, viewers: dict[str, Viewer]) -> dict[str, Figures]:
    rounds = [{name: viewer() for name, viewer in viewers.items()} for _ in range(runs)]
    return {name: {figure: statistics.median(each[name][figure] for each in rounds) for figure in rounds[0][name]} for name in viewers}


def tuicr(bench: Bench, repo: Path) -> Screen:
    return Screen(["tuicr", "-w", "--no-update-check"], repo, bench.environment())


def git_diff(bench: Bench, repo: Path) -> Figures:
    env, began = bench.environment(), time.perf_counter()
    bench.call(["git", "diff", "-U0", "HEAD"], repo, env)
    return {"diff": (time.perf_counter() - began) * 1000}


def beside_peers(bench: Bench, name: str) -> Figures:
    repo, keys = bench.workload(name), name == "typical"
    usable_limit, colour_limit = LIMITS[name]
    viewers: dict[str, Viewer] = {
        "ovr": lambda: look(bench.console(DIFF, repo, bench.environment()), keys),
        "git": lambda: git_diff(bench, repo),
    }
    if shutil.which("tuicr"):
        viewers["tuicr"] = lambda: look(tuicr(bench, repo), keys, counts_gaps=False)
    if shutil.which("gitui"):
        viewers["gitui"] = lambda: gitui(Screen(["gitui"], repo, bench.environment()))
    found = in_turn(bench.runs, viewers)
    rows = [
        ("usable", "usable", "gitui", "text", usable_limit, "ms"),
        ("first line in colour", "colour", "tuicr", "colour", colour_limit, "ms"),
        ("gaps counted", "gaps", "git", "diff", 0.8 if name == "huge" else None, "ms"),
    ]
    if keys:
        rows += [
            ("key to screen", "key", "tuicr", "key", 1, "ms"),
            ("a line down", "line", "tuicr", "line", 0.33, "bytes"),
            ("a page", "page", "tuicr", "page", 0.6, "bytes"),
        ]
    for what, ours, peer, theirs, limit, unit in rows:
        if peer in found:
            bench.ratio(f"{name}: {what} / {peer}", found["ovr"][ours], found[peer][theirs], limit, unit)
        else:
            bench.skip(f"{name}: {what}", f"{peer} is not on PATH")
    return found["ovr"]


def memory_on_huge(bench: Bench) -> None:
    repo = bench.workload("huge")
    viewers: dict[str, Viewer] = {"ovr": lambda: memory(bench.console(DIFF, repo, bench.environment()))}
    if shutil.which("tuicr"):
        viewers["tuicr"] = lambda: memory(tuicr(bench, repo))
    found = in_turn(min(3, bench.runs), viewers)
    bench.figure("huge: peak memory of all processes", found["ovr"]["memory"], 100, "MiB")
    if "tuicr" in found:
        bench.ratio("huge: peak memory of all processes / tuicr", found["ovr"]["memory"], found["tuicr"]["memory"], 0.6, "MiB")


def beside_a_ticket(bench: Bench, name: str) -> None:
    repo = bench.workload(name)
    workloads.write_units(name, repo, edited=False)
    env = bench.attach(repo, bench.environment())
    workloads.write_units(name, repo, edited=True)
    bench.protocol(repo, env, "deliver", "--summary", "Done.", "--skip-file-change-check", "--change-rationales-file", "../rationales.json")
    viewers: dict[str, Viewer] = {
        "review": lambda: usable(bench.console(["review", env["TICKET_ID"]], repo, env)),
        "diff": lambda: usable(bench.console(DIFF, repo, bench.environment())),
    }
    # The two are a few milliseconds apart, which takes more runs to see.
    found = in_turn(5 * bench.runs, viewers)
    bench.ratio(f"{name}: usable, ovr review / ovr diff", found["review"]["usable"], found["diff"]["usable"], 1)


def run(bench: Bench) -> None:
    ours = {name: beside_peers(bench, name) for name in LIMITS}
    bench.ratio("usable, huge / typical", ours["huge"]["usable"], ours["typical"]["usable"], 5)
    memory_on_huge(bench)
    for name in ("typical", "huge", "monorepo"):
        beside_a_ticket(bench, name)
