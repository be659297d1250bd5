"""An agent's hooks, each timed as a whole process, from its start until the agent can go on."""

from __future__ import annotations

import itertools
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import workloads
from harness import Bench

LONG_FILE = "long.ts"
LONG_FILE_LINES = 5_000
# A stop's cost repeats with this period, since a file's claims are carried forward every so many turns.
PERIOD = 7


class Conversation:
    """Plays Claude Code in `repo`."""

    serial = itertools.count()

    def __init__(self, bench: Bench, repo: Path, env: dict[str, str]) -> None:
        self.ovr, self.repo, self.id = bench.ovr, repo, f"bench-{next(self.serial)}"
        self.env = {**env, "CLAUDE_CODE_SESSION_ID": self.id}

    def event(self, name: str, **fields: object) -> float:
        """The hook's milliseconds. It must neither fail nor refuse."""
        payload = json.dumps({"session_id": self.id, "hook_event_name": name, "cwd": str(self.repo), **fields})
        taken, said = milliseconds([self.ovr, "hook", "claude"], self.repo, self.env, payload)
        if said and set(json.loads(said)) != {"hookSpecificOutput"}:
            raise RuntimeError(f"{name} answered {said!r}")
        return taken

    def prompt(self) -> float:
        return self.event("UserPromptSubmit", prompt=f"Step {next(self.serial)}")

    def stop(self) -> float:
        return self.event("Stop", last_assistant_message="Done.")

    def edit(self, path: str, text: str, explained_at: str) -> None:
        (self.repo / path).write_text(text)
        self.event("PostToolUse", tool_name="Write", tool_input={"file_path": str(self.repo / path)})
        words = {"label": "Step", "summary": f"Step {next(self.serial)}.", "why": "It was asked for.", "impact": "None."}
        self.call("explain", {"rationales": [{**words, "at": [explained_at]}]})

    def call(self, tool: str, arguments: object) -> None:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        messages: list[dict[str, Any]] = [
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
        ]
        command: list[str | Path] = [self.ovr, "mcp", "--agent", "claude"]
        with subprocess.Popen(command, cwd=self.repo, env=self.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdin is not None and server.stdout is not None
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
                if "id" in message and (result := json.loads(server.stdout.readline())["result"]).get("isError"):
                    raise RuntimeError(f"{tool} answered {result}")

    def check_deliveries(self, count: int) -> None:
        """A stop that delivered nothing would be timed as fast."""
        shown = json.loads(milliseconds([self.ovr, "show", "1", "--json"], self.repo, self.env)[1])
        if len(shown["deliveries"]) != count:
            raise RuntimeError(f"{len(shown['deliveries'])} deliveries were made, not {count}")


def milliseconds(command: list[str | Path], folder: Path, env: dict[str, str], given: str = "") -> tuple[float, str]:
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=env, input=given, capture_output=True, text=True, check=True)
    return (time.perf_counter() - began) * 1000, done.stdout


def medians(runs: int, *actions: Callable[[], float]) -> list[float]:
    """As `Bench.timed`, for actions that time a part of themselves."""
    rounds = [[action() for action in actions] for _ in range(runs + 1)]
    return [statistics.median(column) for column in zip(*rounds[1:])]


def set_up(bench: Bench, repo: Path) -> dict[str, str]:
    env = bench.environment()
    bench.call([bench.ovr, "setup", "claude"], repo, env)
    return env


def run(bench: Bench) -> None:
    turned_off(bench)
    turns_on_monorepo(bench)
    long_history(bench, by_line=True)
    long_history(bench, by_line=False)


def turned_off(bench: Bench) -> None:
    """It is turned on for another project."""
    repo, env = bench.workload("small"), set_up(bench, bench.workload("typical"))
    ours, theirs = medians(
        20 * bench.runs, Conversation(bench, repo, env).prompt, lambda: milliseconds(["git", "--version"], repo, env)[0]
    )
    bench.ratio("a hook where it is not turned on / git --version", ours, theirs, 2)


def turns_on_monorepo(bench: Bench) -> None:
    repo = bench.workload("monorepo")
    env, newcomers_env = set_up(bench, repo), set_up(bench, repo)
    agent, edits = Conversation(bench, repo, env), itertools.count()

    def work() -> float:
        agent.edit("edited.txt", f"{next(edits)}\n", "edited.txt")
        return agent.stop()

    def prompt_after_an_edit() -> float:
        (repo / "notes.txt").write_text(f"{next(edits)}\n")
        taken = agent.prompt()
        agent.stop()
        return taken

    first, later, stop, after_an_edit, status = medians(
        3 * bench.runs,
        lambda: Conversation(bench, repo, newcomers_env).prompt(),
        agent.prompt,
        work,
        prompt_after_an_edit,
        lambda: milliseconds(["git", "status"], repo, env)[0],
    )
    agent.check_deliveries(3 * bench.runs + 1)
    for name in ("edited.txt", "notes.txt"):
        (repo / name).unlink()
    bench.ratio("a first prompt / git status, monorepo", first, status, 2)
    bench.ratio("a later prompt / git status, monorepo", later, status, 2)
    bench.ratio("a prompt after the user's edit / git status, monorepo", after_an_edit, status, 2)
    bench.ratio("a stop that delivers / git status, monorepo", stop, status, 3)


def long_history(bench: Bench, by_line: bool) -> None:
    """Two conversations take turns: one from its 30th turn on, and one from its 300th."""

    def after(turns: int) -> tuple[Conversation, Callable[[], float]]:
        repo = bench.folder()
        lines = "".join(workloads.function(serial, None) for serial in range(LONG_FILE_LINES)).splitlines(keepends=True)
        del lines[LONG_FILE_LINES:]
        workloads.put(repo / LONG_FILE, "".join(lines))
        workloads.commit_all(repo, bench.environment())
        agent = Conversation(bench, repo, set_up(bench, repo))
        # Each turn edits the same statement of another function.
        places = iter(range(2, LONG_FILE_LINES, 12))

        def turn() -> float:
            agent.prompt()
            line = next(places)
            lines[line] = lines[line].replace("client.get", "cache.fetch")
            agent.edit(LONG_FILE, "".join(lines), f"{LONG_FILE}:{line + 1}" if by_line else LONG_FILE)
            return agent.stop()

        for _ in range(turns - 1):
            turn()
        return agent, turn

    (old, old_turn), (young, young_turn) = after(300), after(30)
    late, early = medians(2 * PERIOD, old_turn, young_turn)
    old.check_deliveries(300 + 2 * PERIOD)
    young.check_deliveries(30 + 2 * PERIOD)
    bench.ratio(f"a stop after 300 turns / after 30, explained by {'line' if by_line else 'file'}", late, early, 2)
