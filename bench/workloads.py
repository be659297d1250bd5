"""Repositories with uncommitted edits, and rationales with hunks for nine files in ten."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

FIRST_FILE = "unit0000"
# The first changed line runs from the one to the other.
FIRST_WORDS = ("const firstEdit", "true)")

# The workload "real" is this project's own source, and what twenty commits changed in it.
REAL_COMMITS = ("5756a3c97e278013d36ace3835bbba351b9e4ca1", "21e04a2d2a008b06326c92a9df649a4a55cb6f2f")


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
        edits = {index: "firstEdit" if (unit, index) == (0, chosen[-1]) else f"check{index}" for index in chosen}
        paths.append(f"app/group{unit // 50:02}/unit{unit:04}.ts")
        put(repo / paths[-1], "".join(function(unit * 3000 + index, edits.get(index)) for index in range(shape.functions)))
    return paths


def make(name: str, folder: Path, env: dict[str, str]) -> Path:
    repo = folder / "repo"
    write(name, repo, edited=False)
    for n in range(SHAPES[name].bystanders if name in SHAPES else 0):
        put(repo / f"lib/shelf{n // 100:03}/item{n}.ts", f"export default {n};\n")
    commit_all(repo, env)
    write(name, repo, edited=True)
    put(folder / "rationales.json", json.dumps([each for n, each in enumerate(rationales(repo, env), 1) if n % 10]))
    return repo


def write(name: str, repo: Path, edited: bool) -> None:
    if name in SHAPES:
        write_units(name, repo, edited)
        return
    source = subprocess.run(["git", "archive", REAL_COMMITS[edited], "src"], cwd=Path(__file__).parent.parent, capture_output=True, check=True)
    shutil.rmtree(repo / "src", ignore_errors=True)
    # Every viewer lists this file first, so that all wait for the same line.
    put(repo / f"app/{FIRST_FILE}.rs", 'const firstEdit: bool = guard("depot", 2, true);\n' if edited else "\n")
    subprocess.run(["tar", "-x", "--touch"], cwd=repo, input=source.stdout, check=True)


def rationales(repo: Path, env: dict[str, str]) -> list[dict[str, object]]:
    """One for each tracked file that changed, with words of its own and the headers of its hunks."""
    patch = subprocess.run(["git", "diff", "HEAD"], cwd=repo, env=env, capture_output=True, text=True, check=True).stdout
    found: list[dict[str, object]] = []
    for part in re.split(r"^diff --git a/", patch, flags=re.MULTILINE)[1:]:
        path, hunks = part.split(" ", 1)[0], [{"header": header} for header in re.findall(r"^@@ .*? @@", part, flags=re.MULTILINE)]
        words = {"summary": "Each leg is checked.", "why": "Depots close without notice.", "impact": "Seven more calls."}
        found.append({"label": f"Guard the routes of {Path(path).stem}", "file_path": path, "hunks": hunks, **words})
    return found


def commit_all(repo: Path, env: dict[str, str]) -> None:
    settings = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    for args in ("init -q", "add -A", "commit -qm start", "gc -q"):
        subprocess.run(["git", *settings, *args.split()], cwd=repo, env=env, check=True)


def put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
