"""Times tool calls over MCP, from the request's first byte to the answer's last.

Usage: agents.py OMICOS
"""

from __future__ import annotations

import asyncio
import itertools
import json
import os
import pty
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

CALLS = 300
Arguments = Callable[[], dict[str, Any]]
numbers = itertools.count()


def one_line() -> dict[str, Any]:
    return {"code": "x = 1 + 1", "operation_id": f"bench-{next(numbers)}"}


TOOLS: list[tuple[str, str, Arguments, float]] = [
    ("a granted one-line cell", "omicos_run_python", one_line, 10),
    ("the kernel and its variables", "omicos_science_context", dict, 5),
    ("the last 20 executions", "omicos_execution_status", dict, 5),
    ("the list of notebooks", "omicos_notebook_state", dict, 5),
]


def at_terminal(*command: str) -> None:
    keyboard, terminal = pty.openpty()
    subprocess.run(command, stdin=terminal, stdout=subprocess.DEVNULL, check=True)
    os.close(keyboard)
    os.close(terminal)


def grant(omicos: str, *tools: str) -> None:
    """Approves an agent's next call as a person would, and grants the tools, or else its own."""
    while True:
        waiting = json.loads(subprocess.check_output([omicos, "approvals", "--json"]))["waiting"]
        if calls := [request["id"] for request in waiting if "tool" in request]:
            break
        time.sleep(0.05)
    granted = (f"--tools={tool}" for tool in tools)
    at_terminal(omicos, "approve", calls[0], "--yes", "--for", "1h", *granted)


class Wire:
    """A client that adds next to nothing, so that the time is the server's."""

    def __init__(self, omicos: str) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([omicos, "mcp"], stdin=pipe, stdout=pipe)
        who = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=who)
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        assert self.server.stdin
        self.server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.server.stdin.flush()

    def receive(self) -> None:
        assert self.server.stdout
        answer = json.loads(self.server.stdout.readline())
        if "result" not in answer or answer["result"].get("isError"):
            raise SystemExit(f"the call failed: {answer}")

    def ask(self, method: str, **params: Any) -> float:
        start = time.perf_counter()
        self.send({"id": next(numbers), "method": method, "params": params})
        self.receive()
        return 1000 * (time.perf_counter() - start)


def on_the_wire(omicos: str) -> tuple[float, list[float]]:
    wire = Wire(omicos)
    first = {"name": "omicos_run_python", "arguments": one_line()}
    wire.send({"id": next(numbers), "method": "tools/call", "params": first})
    grant(omicos)
    wire.receive()
    floor = statistics.median(wire.ask("ping") for _ in range(CALLS))
    medians = [
        statistics.median(wire.ask("tools/call", name=tool, arguments=new()) for _ in range(CALLS))
        for _, tool, new, _ in TOOLS
    ]
    wire.server.communicate()
    return floor, medians


async def through_the_sdk(omicos: str) -> list[float]:
    server = StdioServerParameters(command=omicos, args=["mcp"], env=dict(os.environ))
    async with Client(server) as client:

        async def call(tool: str, arguments: dict[str, Any]) -> float:
            start = time.perf_counter()
            if (result := await client.call_tool(tool, arguments)).is_error:
                raise SystemExit(f"the call failed: {result}")
            return 1000 * (time.perf_counter() - start)

        await asyncio.gather(
            call("omicos_run_python", one_line()), asyncio.to_thread(grant, omicos)
        )
        return [
            statistics.median([await call(tool, new()) for _ in range(CALLS)])
            for _, tool, new, _ in TOOLS
        ]


def main() -> None:
    omicos = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as temporary:
        os.environ.update(XDG_STATE_HOME=temporary, XDG_CONFIG_HOME=temporary)
        project = Path(temporary, "study")
        project.mkdir()
        os.chdir(project)
        try:
            floor, wire = on_the_wire(omicos)
            sdk = asyncio.run(through_the_sdk(omicos))
        finally:
            subprocess.run([omicos, "stop", "--force"], capture_output=True)
    print(f"{'median ms':32}{'on the wire':>12}{'Python SDK':>12}")
    print(f"{'ping, which reaches no host':32}{floor:12.2f}")
    held = True
    for (what, _, _, target), bare, whole in zip(TOOLS, wire, sdk):
        holds = max(bare, whole) < target
        held &= holds
        print(f"{what:32}{bare:12.2f}{whole:12.2f}  under {target}: {'ok' if holds else 'MISSED'}")
    sys.exit(not held)


if __name__ == "__main__":
    main()
