"""Repositories of generated TypeScript with uncommitted edits, and rationales for nine files in ten."""

from __future__ import annotations

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

FIRST_FILE = "unit0000"
# The first changed line runs from the one to the other.
FIRST_WORDS = ("const firstEdit", "true)")


@dataclass(frozen=True)
class Shape:
    files: int
    edits: int  # in each file, of ten changed lines each
    functions: int = 25  # in each file, of twelve lines each
    bystanders: int = 0


SHAPES = {
    "small": Shape(files=2, edits=1),
    "typical": Shape(files=20, edits=4),
    "large": Shape(files=200, edits=5),
    "huge": Shape(files=2000, edits=5),
    "deep-file": Shape(files=1, edits=3, functions=2500),
    "monorepo": Shape(files=20, edits=4, bystanders=50_000),
}


def function(serial: int, edit: str | None) -> str:
    middle = [f"  const open = parcels.filter((parcel) => parcel.weight{serial} > floor + {serial % 17});", f"  audit.note('depot {serial}', open.length); // kept for a year"]
    if edit:
        middle = [f"  const {edit} = guard('depot', 2, true);", *(f"  const leg{n} = await route({edit}, {serial + n});" for n in range(7))]
    lines = [
        f"/** Weighs what waits at depot {serial}. */",
        f"export async function weighDepot{serial}(code: string, floor = {serial % 89}): Promise<number> {{",
        f"  const answer = await client.get(`/depots/${{code}}/parcels?batch={serial}`);",
        "  if (answer.status !== 200) {",
        f"    throw new DepotError('depot {serial} said ' + answer.status);",
        "  }",
        f"  const parcels: Array<{{ code: string; weight{serial}: number }}> = answer.body;",
        *middle,
        f"  return parcels.reduce((sum, parcel) => sum + parcel.weight{serial}, {serial % 7});",
        "}",
    ]
    return "\n".join(lines) + "\n\n"


def write_units(name: str, repo: Path, edited: bool) -> list[str]:
    shape, paths = SHAPES[name], []
    for unit in range(shape.files):
        chosen = range(shape.functions - 1, -1, -4)[: shape.edits] if edited else range(0)

        def edit(index: int) -> str | None:
            return None if index not in chosen else "firstEdit" if (unit, index) == (0, chosen[-1]) else f"check{index}"

        paths.append(f"app/group{unit // 50:02}/unit{unit:04}.ts")
        put(repo / paths[-1], "".join(function(unit * 3000 + index, edit(index)) for index in range(shape.functions)))
    return paths


def make(name: str, folder: Path, env: dict[str, str]) -> Path:
    repo = folder / "repo"
    write_units(name, repo, edited=False)
    for n in range(SHAPES[name].bystanders):
        put(repo / f"lib/shelf{n // 100:03}/item{n}.ts", f"export default {n};\n")
    commit_all(repo, env)
    words = {"label": "Guard the routes", "summary": "Each leg is checked.", "why": "Depots close without notice.", "impact": "Seven more calls."}
    paths = write_units(name, repo, edited=True)
    put(folder / "rationales.json", json.dumps([{**words, "file_path": path} for n, path in enumerate(paths, 1) if n % 10]))
    return repo


def commit_all(repo: Path, env: dict[str, str]) -> None:
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for args in ("init -q", "add -A", "commit -qm start", "gc -q"):
        subprocess.run(["git", *settings, *args.split()], cwd=repo, env=env, check=True)


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
