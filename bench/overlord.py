"""The console on an Overlord server that takes 100 ms over every request, and a review of several places."""

from __future__ import annotations

import json
import shutil
import statistics
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness import Bench, Command

DELAY_MS = 100
PLACES = 5
TIME = "2020-01-01T00:00:00.000Z"


def mission(number: int) -> dict[str, Any]:
    return {
        "id": f"mission-{number}",
        "displayId": f"acme:{number}",
        "title": f"Ticket {number}",
        "projectId": "p",
        "statusType": "review",
        "completedObjectiveCount": 1,
        "updatedAt": TIME,
    }


class Server(ThreadingHTTPServer):
    """Just enough of contract 27 to list and open tickets. It notes when each request came and left."""

    request_queue_size = 64

    def __init__(self, tickets: int, checkout: Path, delay_ms: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.tickets, self.checkout, self.delay_ms = tickets, checkout, delay_ms
        self.spans: list[tuple[float, float]] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A console that is closed leaves requests unanswered."""

    def environment(self, bench: Bench) -> dict[str, str]:
        env = bench.environment()
        url = f"http://127.0.0.1:{self.server_port}"
        return {**env, "OVERLORD_BACKEND_URL": url, "OVERLORD_USER_TOKEN": "bench", "OVLD_HOME": env["HOME"]}

    def reply(self, path: str) -> Any:
        match path.split("?")[0].split("/")[2:]:
            case ["projects"]:
                return [{"id": "p", "name": "Bench"}]
            case ["projects", _, "missions"]:
                return [mission(number) for number in range(1, self.tickets + 1)]
            case ["projects", _, "resources"]:
                return [{"resourceKey": "repo", "path": str(self.checkout), "isPrimary": True}]
            case ["missions", name] if name.startswith(("acme:", "mission-")):
                return mission(int(name.replace(":", "-").split("-")[1]))
            case ["missions", name, "deliveries"]:
                return [{"id": f"delivery-of-{name}", "summary": "Delivered.", "deliveredAt": TIME}]
            case ["missions", _, "objectives" | "events" | "artifacts" | "file-changes"] | ["protocol", _]:
                return []
        return None

    def round_trips(self) -> int:
        """The longest chain of requests in which each began after the one before had ended."""
        count, free_at = 0, 0.0
        for began, ended in sorted(self.spans, key=lambda span: span[1]):
            if began >= free_at:
                count, free_at = count + 1, ended
        return count


class ServerWithPlaces(Server):
    """Ticket N has an objective in checkout N alone. The ticket after the last has one in each."""

    def __init__(self, checkouts: list[Path]) -> None:
        self.checkouts = checkouts
        super().__init__(len(checkouts) + 1, checkouts[0], 0)

    def keys(self, name: str) -> list[str]:
        number, every = int(name.split("-")[1]), range(1, len(self.checkouts) + 1)
        return [f"r{each}" for each in every if number == each or number not in every]

    def reply(self, path: str) -> Any:
        match path.split("?")[0].split("/")[2:]:
            case ["projects", _, "resources"]:
                return [{"resourceKey": f"r{number}", "path": str(each)} for number, each in enumerate(self.checkouts, 1)]
            case ["missions", name, "objectives"]:
                return [{"id": key, "resourceKey": key, "state": "complete"} for key in self.keys(name)]
            case ["missions", name, "deliveries"]:
                return [{"id": f"{name}-{key}", "objectiveId": key, "deliveredAt": TIME} for key in self.keys(name)]
        return super().reply(path)


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        began = time.perf_counter()
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(self.server.delay_ms / 1000)
        reply = self.server.reply(self.path)
        body = json.dumps(reply).encode()
        self.server.spans.append((began, time.perf_counter()))
        self.send_response(404 if reply is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


def first_frame(bench: Bench, server: Server) -> float:
    with bench.console(["--overlord"], server.checkout, server.environment(bench)) as screen:
        return screen.until("Inbox")


def round_trips(bench: Bench, server: Server, name: str) -> int:
    server.spans.clear()
    bench.call([bench.ovr, "coverage", "--overlord", "--ticket-id", name], server.checkout, server.environment(bench), [1])
    return server.round_trips()


def inbox_requests(bench: Bench, tickets: int, checkout: Path) -> int:
    with Server(tickets, checkout, DELAY_MS) as server:
        bench.call([bench.ovr, "tickets", "--overlord"], checkout, server.environment(bench))
        return len(server.spans)


def several_places(bench: Bench) -> None:
    """The server answers at once, since its delay would count once for the whole and once for each part."""
    checkouts = [shutil.copytree(bench.workload("typical"), bench.folder() / "repo") for _ in range(PLACES)]
    with ServerWithPlaces(checkouts) as server:
        for checkout in checkouts:
            # A copy has new file times, which git would otherwise check again in every run.
            bench.call(["git", "status"], checkout, bench.environment())
        kept = server.environment(bench)

        def review(number: int, is_first: bool) -> Callable[[], bytes]:
            command: Command = [bench.ovr, "coverage", "--overlord", "--ticket-id", f"acme:{number}"]
            return lambda: bench.call(command, checkouts[0], server.environment(bench) if is_first else kept, [1])

        files = [review(number, False)().count(b"\nunexplained ") for number in (1, PLACES + 1)]
        if files[0] == 0 or files[1] != PLACES * files[0]:
            raise RuntimeError(f"one place has {files[0]} changed files, but all of them have {files[1]}")
        for when, is_first in [("first review", True), ("later review", False)]:
            *parts, whole = bench.timed(*(review(number, is_first) for number in range(1, PLACES + 2)))
            bench.ratio(f"{when} of {PLACES} places / the sum of its parts", whole, sum(parts), 1.2)


def run(bench: Bench) -> None:
    checkout = bench.workload("small")
    with Server(20, checkout, DELAY_MS) as server:
        frame = statistics.median(first_frame(bench, server) for _ in range(bench.runs))
        bench.ratio("first frame / one request", frame, DELAY_MS, 0.5)
    with Server(20, checkout, DELAY_MS) as server:
        bench.figure("opening a ticket by short id, with its diff", round_trips(bench, server, "acme:7"), 3, "trips")
        bench.figure("the same, where every project must be searched", round_trips(bench, server, "7"), 3, "trips")
    many, few = (inbox_requests(bench, tickets, checkout) for tickets in (5000, 20))
    bench.ratio("the inbox's requests, 5,000 tickets / 20", many, few, 1, "requests")
    several_places(bench)
