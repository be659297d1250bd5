#!/usr/bin/env python3
"""Remake the formatters' output that the tests of `formatting` read.

    python3 scripts/reformat_samples.py [SAMPLE...]

Formats each file of tests/fixtures/formatters/source into `narrow` and `wide` beside it, with the formatters on PATH.
Prettier finds its plugins from the current folder. A sample whose formatter is missing or fails is left as it is.
"""

from __future__ import annotations

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "tests/fixtures/formatters"
STYLES = {
    "narrow": {"width": 60, "indent": 2, "kotlin": "google"},
    "wide": {"width": 100, "indent": 4, "kotlin": "kotlinlang"},
}

PRETTIER = "prettier --no-config --log-level warn --write --print-width {width} --tab-width {indent}"
# Each command rewrites the file that is named after it. The options keep it from adding or reordering tokens.
FORMATTERS = {
    "rs": "rustfmt --edition 2024 --config max_width={width},tab_spaces={indent}",
    "py": "black --quiet --line-length {width}",
    "js jsx ts css scss json html": PRETTIER,
    "md yaml": PRETTIER + " --tab-width 2 --prose-wrap always",
    "java": PRETTIER + " --plugin prettier-plugin-java",
    "php": PRETTIER + " --plugin @prettier/plugin-php --php-version 8.2",
    "xml": PRETTIER + " --plugin @prettier/plugin-xml --xml-whitespace-sensitivity preserve",
    "c cpp cs proto": "clang-format -i --style '{{ColumnLimit: {width}, IndentWidth: {indent}, SortIncludes: Never,"
    " ReflowComments: false, BreakStringLiterals: false}}'",
    "go": "gofmt -w",
    "sh": "shfmt --write --indent {indent}",
    "toml": "taplo format --no-auto-config --option column_width={width} --option 'indent_string={spaces}'",
    "sql": """sql-formatter --fix --language postgresql --config '{{"tabWidth": {indent}, "expressionWidth": {width}}}'""",
    "rb": "rubocop --fix-layout --cache false --format quiet --fail-level fatal",
    "kt": "ktfmt --{kotlin}-style --do-not-remove-unused-imports",
    "dart": "dart format --page-width {width}",
}


def reformat(sample: Path, style: str) -> None:
    template = next(command for kinds, command in FORMATTERS.items() if sample.suffix[1:] in kinds.split())
    options = STYLES[style]
    command = template.format(**options, spaces=" " * int(str(options["indent"])))
    # Outside the checkout, no formatter finds the project's own settings.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, sample.name)
        copy.write_bytes(sample.read_bytes())
        subprocess.run([*shlex.split(command), copy], check=True, stdout=subprocess.DEVNULL)
        (FIXTURES / style).mkdir(exist_ok=True)
        (FIXTURES / style / sample.name).write_bytes(copy.read_bytes())


def main(names: list[str]) -> int:
    failed = False
    for sample in [FIXTURES / "source" / name for name in names] or sorted((FIXTURES / "source").iterdir()):
        try:
            for style in STYLES:
                reformat(sample, style)
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"{sample.name}: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
