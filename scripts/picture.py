#!/usr/bin/env python3
"""Make the README's picture from the real console.

    python3 scripts/picture.py [--binary target/release/ovr] [--out docs/console.svg]

Runs `ovr demo` in a private tmux server, opens the first delivery and writes the screen as SVG.
"""

from __future__ import annotations

import argparse
import html
import itertools
import os
import re
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, ROWS = 150, 40
# What to wait for on the screen, and the keys to type then.
STEPS = [("To review", ["/", "retry", "Enter", "Enter"]), ("Look here", [])]

CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 14
FONTS = "ui-monospace,SFMono-Regular,Menlo,Consolas,'DejaVu Sans Mono',monospace"
ANSI = "1d1f21 cc4b4b 5faf5f d7af5f 5f87d7 af87d7 5fafaf c5c8c6 707880 ff8787 87d787 ffd75f 87afff d7afff 87d7d7 ffffff"
# Drawn as paths, in half cells from the cell's middle, because fonts leave gaps between them.
LINES = {
    "─": "M-1 0H1",
    "│": "M0-1V1",
    "┃": "M0-1V1",
    "╭": "M1 0Q0 0 0 .5V1",
    "╮": "M-1 0Q0 0 0 .5V1",
    "╰": "M1 0Q0 0 0-.5V-1",
    "╯": "M-1 0Q0 0 0-.5V-1",
}
FLAGS = {1: "bold", 2: "dim", 3: "italic", 4: "underline", 7: "reverse"}


@dataclass(frozen=True)
class Pen:
    fg: str | None = None
    bg: str | None = None
    flags: frozenset[str] = frozenset()


def numbered(number: int) -> str:
    if number < 16:
        return "#" + ANSI.split()[number]
    if number >= 232:
        return "#" + f"{8 + 10 * (number - 232):02x}" * 3
    steps = ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6)
    return "#" + "".join(f"{step and 55 + 40 * step:02x}" for step in steps)


def restyled(pen: Pen, parameters: str) -> Pen:
    codes = (int(code or 0) for code in parameters.split(";"))
    for code in codes:
        colour: str | None = None
        if code in (38, 48):
            is_numbered = next(codes) == 5
            colour = numbered(next(codes)) if is_numbered else "#" + bytes(itertools.islice(codes, 3)).hex()
        elif code >= 30 and code % 10 < 8:
            colour = numbered(code % 10 + (8 if code >= 90 else 0))
        if code == 0:
            pen = Pen()
        elif code in FLAGS:
            pen = replace(pen, flags=pen.flags | {FLAGS[code]})
        elif code // 10 in (3, 9):
            pen = replace(pen, fg=colour)
        elif code // 10 in (4, 10):
            pen = replace(pen, bg=colour)
    return pen


def cells(capture: str) -> Iterator[list[tuple[int, str, Pen]]]:
    """Each row of `tmux capture-pane -e`, as columns with their characters and pens."""
    pen = Pen()
    for line in capture.splitlines():
        row, column = [], 0
        for sequence, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if character:
                row.append((column, character, pen))
                column += 2 if unicodedata.east_asian_width(character) in "WF" else 1
            else:
                pen = restyled(pen, sequence)
        yield row


def svg(capture: str, columns: int, ink: str = "#d0d0d0", paper: str = "#14161b") -> str:
    rows = list(cells(capture))
    fills, texts = [], []
    paths: dict[tuple[str, int], list[str]] = {}
    for y, row in enumerate(rows):
        top = y * CELL_HEIGHT
        for pen, group in itertools.groupby(row, key=lambda cell: cell[2]):
            run = list(group)
            fg, bg = (pen.bg or paper, pen.fg or ink) if "reverse" in pen.flags else (pen.fg or ink, pen.bg)
            if bg:
                left, width = run[0][0] * CELL_WIDTH, (run[-1][0] + 1 - run[0][0]) * CELL_WIDTH
                fills.append(f'<rect x="{left:.1f}" y="{top}" width="{width:.1f}" height="{CELL_HEIGHT}" fill="{bg}"/>')
            for x, character, _ in run:
                if character in LINES:
                    paths.setdefault((fg, 3 if character == "┃" else 1), []).append(placed(LINES[character], x, y))
            for is_text, word in itertools.groupby(run, key=lambda cell: cell[1] != " " and cell[1] not in LINES):
                letters = list(word)
                if is_text:
                    flags = " ".join(sorted(pen.flags - {"reverse"}))
                    place = f'x="{letters[0][0] * CELL_WIDTH:.1f}" y="{top + 13}"'
                    style = f'fill="{fg}"' + (f' class="{flags}"' if flags else "")
                    text = html.escape("".join(cell[1] for cell in letters))
                    texts.append(f"<text {place} {style}>{text}</text>")
    strokes = [
        f'<path stroke="{colour}" stroke-width="{weight}" fill="none" d="{"".join(parts)}"/>'
        for (colour, weight), parts in paths.items()
    ]
    width, height = round(columns * CELL_WIDTH) + 2 * MARGIN, len(rows) * CELL_HEIGHT + 2 * MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
            (f"<style>text{{font:14px {FONTS};font-variant-ligatures:none}}.bold{{font-weight:700}}.dim{{opacity:.6}}"
            ".italic{font-style:italic}.underline{text-decoration:underline}</style>"),
            f'<rect width="{width}" height="{height}" rx="10" fill="{paper}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})"><g shape-rendering="crispEdges">{"".join(fills)}</g>',
            *strokes,
            "".join(texts),
            "</g></svg>\n",
        ]
    )


def placed(path: str, x: int, y: int) -> str:
    """A path of LINES, moved to a cell."""

    def command(match: re.Match[str]) -> str:
        numbers = map(float, re.findall(r"-?[.\d]+", match[2]))
        axes = itertools.cycle({"H": "x", "V": "y"}.get(match[1], "xy"))
        middle = {"x": ((x + 0.5) * CELL_WIDTH, CELL_WIDTH / 2), "y": ((y + 0.5) * CELL_HEIGHT, CELL_HEIGHT / 2)}
        return match[1] + " ".join(f"{middle[a][0] + n * middle[a][1]:g}" for a, n in zip(axes, numbers))

    return re.sub(r"([A-Z])([^A-Z]+)", command, path)


def capture_demo(binary: Path) -> str:
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8"}

        def tmux(*words: str) -> str:
            command = ["tmux", "-S", f"{home}/socket", "-f", os.devnull, *words]
            return subprocess.run(command, env=env, check=True, capture_output=True, encoding="utf-8").stdout

        def settled(text: str) -> str:
            screen = ""
            for _ in range(120):
                time.sleep(0.5)
                before, screen = screen, tmux("capture-pane", "-e", "-N", "-p")
                if text in screen and screen == before:
                    return screen
            raise SystemExit(f"the console never showed {text!r}:\n{screen}")

        terminal = ["env", "COLORTERM=truecolor", "OVR_THEME=dark"]
        # The pane outlives a failure, so that its message can be shown.
        setup = ["start-server", ";", "set", "-g", "remain-on-exit", "on", ";"]
        tmux(*setup, "new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), *terminal, str(binary), "demo")
        try:
            for text, keys in STEPS:
                screen = settled(text)
                tmux("send-keys", *keys)
            return screen
        finally:
            tmux("kill-server")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/ovr")
    parser.add_argument("--out", type=Path, default=ROOT / "docs/console.svg")
    args = parser.parse_args()
    if not args.binary.exists():
        raise SystemExit(f"{args.binary} does not exist; run `cargo build --release` first")
    args.out.write_text(svg(capture_demo(args.binary.resolve()), COLUMNS), encoding="utf-8")
