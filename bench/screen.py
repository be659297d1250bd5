"""A program in a 160x48 pseudo-terminal. Times are milliseconds since it was started."""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Self

import pyte

COLUMNS, ROWS = 160, 48
ANSWERS = {b"\x1b[c": b"\x1b[?62;22c", b"\x1b[6n": b"\x1b[1;1R", b"\x1b]11;?": b"\x1b]11;rgb:1010/1010/1010\x1b\\"}
# pyte would print these as text.
PRIVATE = re.compile(rb"\x1b\[[?>=<][0-9;]*[a-z]")
SCROLL = re.compile(rb"\x1b\[([0-9]*)([ST])")


class Screen:
    def __init__(self, command: Sequence[str | Path], folder: Path, env: dict[str, str]) -> None:
        self._master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self._cells = pyte.Screen(COLUMNS, ROWS)
        self._parser = pyte.ByteStream(self._cells)
        self._arrived: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
        self._unfinished = b""
        self._drawn_at = 0.0
        self._closing = False
        env = {**env, "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._began = time.perf_counter()
        self.process = subprocess.Popen(["setsid", "--ctty", *command], cwd=folder, env=env, stdin=slave, stdout=slave, stderr=slave)
        os.close(slave)
        self._listener = threading.Thread(target=self._listen)
        self._listener.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing = True
        self.process.kill()
        self.process.wait()
        self._listener.join()
        os.close(self._master)

    def now(self) -> float:
        return (time.perf_counter() - self._began) * 1000

    def _listen(self) -> None:
        """Output is stamped as it comes, so that the emulator's slowness is in no figure."""
        while not self._closing:
            if select.select([self._master], [], [], 0.05)[0]:
                try:
                    output = os.read(self._master, 1 << 16)
                except OSError:
                    return
                self._arrived.put((self.now(), output))
                for answer in (answer for query, answer in ANSWERS.items() if query in output):
                    os.write(self._master, answer)

    def _draw(self, timeout: float) -> int:
        """Draws the next piece of output, and returns its size; 0 if none came."""
        try:
            self._drawn_at, output = self._arrived.get(timeout=timeout)
        except Empty:
            return 0
        # Drawing competes for a core, so it waits until the program has had its turn.
        time.sleep(max(0.0, 0.15 - (self.now() - self._drawn_at) / 1000))
        whole = self._unfinished + output
        cut = re.search(rb"\x1b(\[[?>=<]?[0-9;]*)?\Z", whole)
        whole, self._unfinished = (whole[: cut.start()], cut.group()) if cut else (whole, b"")
        pieces = SCROLL.split(PRIVATE.sub(b"", whole))
        self._parser.feed(pieces[0])
        for count, way, after in zip(pieces[1::3], pieces[2::3], pieces[3::3]):
            top, bottom = self._cells.margins or (0, ROWS - 1)
            row, step = (bottom, b"\x1bD") if way == b"S" else (top, b"\x1bM")
            self._parser.feed(b"\x1b7\x1b[%dH%b\x1b8%b" % (row + 1, step * int(count or 1), after))
        return len(output)

    def until(self, holds: Callable[[], bool] | str, timeout: float = 30) -> float:
        """When the output arrived that made `holds` true, or that put that text on the screen."""
        check: Callable[[], bool] = (lambda: holds in self.text()) if isinstance(holds, str) else holds
        deadline = self.now() + timeout * 1000
        while not check():
            if self.now() > deadline or not self._draw(timeout):
                raise TimeoutError(f"waited in vain for {holds!r} on:\n{self.text()}")
        return self._drawn_at

    def quiet(self, seconds: float) -> int:
        """Waits until nothing has come for so long, and returns the bytes that came before."""
        return sum(iter(lambda: self._draw(seconds), 0))

    def type(self, keys: str) -> float:
        sent = self.now()
        os.write(self._master, keys.encode())
        return sent

    def press(self, key: str) -> tuple[float, int]:
        """The milliseconds until the screen changes, and the bytes that the key costs."""

        def look() -> object:
            return [dict(self._cells.buffer[row]) for row in range(ROWS)]

        before, size = look(), 0
        sent = self.type(key)
        while look() == before and (more := self._draw(1)):
            size += more
        return self._drawn_at - sent, size + self.quiet(0.03)

    def text(self) -> str:
        return "\n".join("".join(self._cells.buffer[row][column].data or " " for column in range(COLUMNS)) for row in range(ROWS))

    def colours_from(self, first: str, last: str) -> int:
        """How many foreground colours the text from `first` to `last` has, on the row that holds both."""
        for row, line in enumerate(self.text().split("\n")):
            if found := re.search(f"{re.escape(first)}.*?{re.escape(last)}", line):
                return len({self._cells.buffer[row][column].fg for column in range(*found.span())})
        return 0

    def _family(self) -> list[Path]:
        """The program's process, and all that it or they have started."""
        family = [Path(f"/proc/{self.process.pid}")]
        for process in family:
            with contextlib.suppress(OSError):
                family += [Path("/proc", pid) for task in process.glob("task/*/children") for pid in task.read_text().split()]
        return family

    def peak_mib(self, seconds: float) -> float:
        """The most resident memory that the family has at once in the next seconds. A shared page counts once."""
        peak, end = 0, self.now() + 1000 * seconds
        while self.now() < end:
            # Until a child starts its own program, it shows its parent's command and its parent's memory.
            by_command: dict[bytes, int] = {}
            for process in self._family():
                with contextlib.suppress(OSError):
                    command, sizes = (process / "cmdline").read_bytes(), (process / "smaps_rollup").read_text()
                    by_command.setdefault(command, sum(map(int, re.findall(r"^Pss:\s*(\d+)", sizes, re.MULTILINE))))
            peak = max(peak, sum(by_command.values()))
        return peak / 1024

    def cpu_seconds(self) -> float:
        return sum(int(task.read_text().split()[0]) for each in self._family() for task in each.glob("task/*/schedstat")) / 1e9
