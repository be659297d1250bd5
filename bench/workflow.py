"""`ovr workflow sweep` on 1,000 gated and rendered artifacts, beside itself on 100."""

from __future__ import annotations

import json
from pathlib import Path

from harness import Bench, Command

SCHEMAS = {"story": "user_story", "epic": "epic"}


def project(bench: Bench, env: dict[str, str], artifacts: int) -> Path:
    root = bench.folder()
    for folder in ("schemas", "context/artifacts"):
        (root / ".claude" / folder).mkdir(parents=True)
    text = {"type": "string", "minLength": 1}
    properties = {"id": {"type": "string", "pattern": "^[A-Z]+-[0-9]+$"}, "title": text, "description": text}
    schema = {"type": "object", "required": list(properties), "properties": properties}
    for kind, name in SCHEMAS.items():
        (root / f".claude/schemas/{name}.schema.json").write_text(json.dumps(schema))
        for number in range(artifacts // len(SCHEMAS)):
            artifact = {"id": f"ID-{number}", "title": f"Order {number}", "description": "A loaf of rye. " * 40}
            (root / f".claude/context/artifacts/{kind}-{number}.json").write_text(json.dumps(artifact))
    bench.call([bench.ovr, "workflow", "sweep", "--fix"], root, env)
    return root


def run(bench: Bench) -> None:
    env = bench.environment()
    large, small = project(bench, env, 1000), project(bench, env, 100)
    sweep: Command = [bench.ovr, "workflow", "sweep", "--json"]
    report = json.loads(bench.call(sweep, large, env))
    if [artifact["gate"] for artifact in report["artifacts"]] != ["pass"] * 1000:
        raise RuntimeError("the sweep did not pass all 1,000 artifacts")
    thousand, hundred = bench.timed(lambda: bench.call(sweep, large, env), lambda: bench.call(sweep, small, env))
    bench.ratio("sweep, 1,000 / 100 artifacts", thousand, hundred, 12)
    bench.ratio("schemas compiled / schemas used", report["schemas_compiled"], len(SCHEMAS), 1, "schemas")
