"""The review screen beside tuicr and gitui, and a delivered ticket beside the same change without one."""

from __future__ import annotations

import re
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

import workloads
from harness import Bench
from screen import Screen

DOWN, PAGE_DOWN = "\x1b[B", "\x1b[6~"
DIFF = ["diff", "--rationales", "../rationales.json"]
Figures = dict[str, float]
Viewer = Callable[[], Figures]

# The most that ovr may take, as a share of gitui's time to text and of tuicr's time to colour.
LIMITS: dict[str, tuple[float | None, float]] = {"typical": (0.6, 0.8), "huge": (1, 0.2), "monorepo": (1, 0.6), "deep-file": (None, 1)}


def look(screen: Screen, keys: bool, counts_gaps: bool = True) -> Figures:
    with screen:
        awaited: dict[str, Callable[[], bool]] = {
            "text": lambda: "firstEdit" in screen.text(),
            "colour": lambda: screen.colours_from(*workloads.FIRST_WORDS) >= 3,
        }
        if counts_gaps:
            awaited["listed"] = lambda: re.search(r"Files \d", screen.text()) is not None
            awaited["gaps"] = lambda: re.search(r"(no|\d) gaps?\b", screen.text()) is not None
        figures: Figures = {}
        while awaited:
            time = screen.until(lambda: any(holds() for holds in awaited.values()))
            for name in [name for name, holds in awaited.items() if holds()]:
                figures[name] = time
                del awaited[name]
        screen.quiet(1)
        if keys:
            lines, pages = [screen.press(DOWN) for _ in range(60)], [screen.press(PAGE_DOWN) for _ in range(10)]
            figures["key"] = statistics.median(delay for delay, _ in lines)
            figures["line"], figures["page"] = (statistics.fmean(size for _, size in presses) for presses in (lines, pages))
        peaks = screen.peaks_mib()
        return {**figures, "memory": peaks[0], "all peaks": sum(peaks), "all memory": screen.shared_once_mib()}


def gitui(screen: Screen) -> Figures:
    """It shows a diff only once a file is chosen, below its folders. The wait before those keys is not counted."""
    with screen:
        listed = screen.until(workloads.FIRST_FILE)
        top = screen.text().split(workloads.FIRST_FILE)[0]
        sent = screen.type(DOWN * top.count("▾"))
        return {"text": listed + screen.until("firstEdit") - sent}


def first_line(screen: Screen) -> Figures:
    with screen:
        return {"text": screen.until("firstEdit")}


def in_turn(runs: int, viewers: dict[str, Viewer]) -> dict[str, Figures]:
    rounds = [{name: viewer() for name, viewer in viewers.items()} for _ in range(runs)]
    return {name: {figure: statistics.median(each[name][figure] for each in rounds) for figure in rounds[0][name]} for name in viewers}


def diff(bench: Bench, repo: Path, keys: bool = False) -> Figures:
    return look(bench.console(DIFF, repo, bench.environment()), keys)


def beside_peers(bench: Bench, name: str) -> Figures:
    repo, keys = bench.workload(name), name == "typical"
    text_limit, colour_limit = LIMITS[name]
    viewers: dict[str, Viewer] = {"ovr": lambda: diff(bench, repo, keys)}
    if shutil.which("tuicr"):
        viewers["tuicr"] = lambda: look(Screen(["tuicr", "-w", "--no-update-check"], repo, bench.environment()), keys, counts_gaps=False)
    if shutil.which("gitui") and text_limit:
        viewers["gitui"] = lambda: gitui(Screen(["gitui"], repo, bench.environment()))
    found = in_turn(bench.runs, viewers)
    rows = [("first changed line", "gitui", "text", text_limit, "ms"), ("that line in colour", "tuicr", "colour", colour_limit, "ms")]
    if keys:
        rows += [("key to screen", "tuicr", "key", 1, "ms"), ("a line down", "tuicr", "line", 0.33, "bytes"), ("a page", "tuicr", "page", 0.6, "bytes")]
    if name == "huge":
        rows += [("peak memory of the main process", "tuicr", "memory", 0.6, "MiB")]
    for what, peer, figure, limit, unit in rows:
        if limit and peer in found:
            bench.ratio(f"{name}: {what} / {peer}", found["ovr"][figure], found[peer][figure], limit, unit)
        elif limit:
            bench.skip(f"{name}: {what}", f"{peer} is not on PATH")
    if name == "huge" and "tuicr" in found:
        bench.ratio("huge: memory at rest, with child processes / tuicr", found["ovr"]["all memory"], found["tuicr"]["all memory"], None, "MiB")
    bench.figure(f"{name}: all files listed", found["ovr"]["listed"], None, "ms")
    bench.figure(f"{name}: gaps counted", found["ovr"]["gaps"], None, "ms")
    return found["ovr"]


def beside_a_ticket(bench: Bench, name: str) -> None:
    repo = bench.workload(name)
    workloads.write_units(name, repo, edited=False)
    env = bench.attach(repo, bench.environment())
    workloads.write_units(name, repo, edited=True)
    bench.protocol(repo, env, "deliver", "--summary", "Done.", "--skip-file-change-check", "--change-rationales-file", "../rationales.json")
    viewers: dict[str, Viewer] = {
        "review": lambda: first_line(bench.console(["review", env["TICKET_ID"]], repo, env)),
        "diff": lambda: first_line(bench.console(DIFF, repo, bench.environment())),
    }
    # The two are a few milliseconds apart, which takes more runs to see.
    found = in_turn(5 * bench.runs, viewers)
    bench.ratio(f"{name}: ovr review / ovr diff", found["review"]["text"], found["diff"]["text"], 1)


def run(bench: Bench) -> None:
    ours = {name: beside_peers(bench, name) for name in LIMITS}
    bench.ratio("first changed line, huge / typical", ours["huge"]["text"], ours["typical"]["text"], 5)
    bench.figure("huge: peak memory, summed with child processes", ours["huge"]["all peaks"], 100, "MiB")
    for name in ("typical", "huge", "monorepo"):
        beside_a_ticket(bench, name)
