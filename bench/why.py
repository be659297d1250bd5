"""`ovr why` beside `git blame -L` of the same line, with 5,000 finished tickets and with 50."""

from __future__ import annotations

import contextlib
import hashlib
import json
import sqlite3
import statistics
import subprocess
import uuid
from functools import partial
from pathlib import Path

from harness import Bench

FILES = 20
LINES = 400


def key(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:8]


class Project:
    """A repository with a commit for each ticket. Each changes one line, and the files take turns."""

    def __init__(self, bench: Bench, tickets: int) -> None:
        self.bench, self.folder = bench, bench.folder()
        names = {f"GIT_{role}_{part}": "bench" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
        self.env = {**bench.environment(), **names}
        self.texts = [[f"let v{file}_{line} = 0;\n" for line in range(LINES)] for file in range(FILES)]
        self.changes: list[tuple[int, bytes, bytes]] = []
        self.call("git", "init", "-qb", "main")
        for file in range(FILES):
            Path(self.folder, f"f{file}.rs").write_text("".join(self.texts[file]))
        self.call("git", "add", ".")
        self.call("git", "commit", "-qm", "Start")
        # By its age in commits, each line that is asked about.
        self.lines = {tickets // 2: 2, tickets // 25: 5, 0: 8}
        left = tickets
        for age, line in self.lines.items():
            self.import_commits(left - age - 1)
            self.approve(line)
            left = age
        self.copy_approvals()
        self.call("git", "gc", "-q")

    def call(self, *command: str | Path) -> bytes:
        return self.bench.call(command, self.folder, self.env)

    def import_commits(self, count: int) -> None:
        stream = []
        for index in range(count):
            n = len(self.changes)
            file, line, new = n % FILES, 10 + n // FILES, f"let changed = {n};\n"
            self.changes.append((file, key(self.texts[file][line].encode()), key(new.encode())))
            self.texts[file][line] = new
            text, parent = "".join(self.texts[file]), "" if index else "from refs/heads/main^0\n"
            stream.append(f"commit refs/heads/main\ncommitter bench <bench> now\ndata 4\nWork\n{parent}")
            stream.append(f"M 100644 inline f{file}.rs\ndata {len(text)}\n{text}\n")
        command = ["git", "fast-import", "--quiet", "--date-format=now"]
        subprocess.run(command, cwd=self.folder, env=self.env, input="".join(stream).encode(), check=True)
        self.call("git", "reset", "-q", "--hard")

    def approve(self, line: int) -> None:
        env = self.bench.attach(self.folder, self.env)
        self.texts[0][line - 1] = f"let asked = {line};\n"
        Path(self.folder, "f0.rs").write_text("".join(self.texts[0]))
        words = {"label": "Ask", "file_path": "f0.rs", "summary": "Set it.", "why": "The reason.", "impact": "None."}
        self.bench.protocol(self.folder, env, "deliver", "--summary", "Done.", "--change-rationales-json", json.dumps([words]))
        self.call(self.bench.ovr, "approve", env["TICKET_ID"])
        self.call("git", "commit", "-qam", "Work")

    def copy_approvals(self) -> None:
        """The tickets that are asked about are real. The others are copies of their rows, with their own lines."""
        with contextlib.closing(sqlite3.connect(Path(self.env["OVR_HOME"], "ovr.sqlite"))) as store, store:
            for file, removed, added in self.changes:
                row = {"id": str(uuid.uuid4()), "path": f"f{file}.rs", "removed": removed, "added": added}
                for statement in COPY:
                    file_id = store.execute(statement, row).lastrowid
                keys = [key(f"\n/f{file}.rs".encode()), removed, added]
                rows = [(int.from_bytes(each, "big", signed=True), file_id) for each in keys]
                store.executemany("INSERT INTO approved_keys VALUES (?, ?)", rows)
            store.execute("DELETE FROM approvals_to_record")

    def first_frame(self) -> float:
        with self.bench.console([], self.folder, self.env) as screen:
            return screen.until("Measure")


COPY = [
    """INSERT INTO tickets (id, project_id, title, status, priority, delivery_id, created_at, updated_at)
       SELECT :id, project_id, title, status, priority, delivery_id, created_at, updated_at FROM tickets WHERE sequence = 1""",
    """INSERT INTO verdicts (id, review, kind, reviewer, delivery_id, tree, accepted_gaps, undo, created_at)
       SELECT :id, :id, kind, reviewer, delivery_id, tree, accepted_gaps, undo, created_at FROM verdicts WHERE rowid = 1""",
    """INSERT INTO approvals SELECT :id, json_set(record, '$.verdict_id', :id, '$.ticket_id', :id), rationales
       FROM approvals WHERE rowid = 1""",
    """INSERT INTO approved_files SELECT NULL, :id, project, :removed, :added,
       json_set(record, '$[0].verdict_id', :id, '$[0].path', :path), old_lines FROM approved_files WHERE id = 1""",
]


def run(bench: Bench) -> None:
    projects = {tickets: Project(bench, tickets) for tickets in (5_000, 50)}
    for tickets, project in projects.items():
        for age, line in project.lines.items():
            why = (bench.ovr, "why", f"f0.rs:{line}")
            if b"The reason." not in project.call(*why):
                raise RuntimeError(f"{why} did not find its ticket")
            ours, blame = bench.timed(partial(project.call, *why), partial(project.call, "git", "blame", f"-L{line},{line}", "f0.rs"))
            bench.ratio(f"why / git blame -L, {age:,} commits old, {tickets:,} tickets", ours, blame, 2)
    rounds = [[project.first_frame() for project in projects.values()] for _ in range(bench.runs)]
    many, few = (statistics.median(times) for times in zip(*rounds))
    bench.ratio("inbox's first frame, 5,000 approved tickets / 50", many, few, 2)
