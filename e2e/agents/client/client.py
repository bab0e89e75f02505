"""The official Python MCP SDK as a client, steered by lines of JSON.

Usage: client.py MODE COMMAND...

Each input line names a method of the SDK's Client and its arguments. The calls
run concurrently, and each answer carries the number of its line.
"""

from __future__ import annotations

import asyncio
import json
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp_types import Implementation


async def answer(client: Client, request: dict[str, Any]) -> None:
    progress: list[str | None] = []

    async def note(_done: float, _total: float | None, message: str | None) -> None:
        progress.append(message)

    reply = {"number": request["number"], "progress": progress}
    if request["method"] == "call_tool":
        request["arguments"]["progress_callback"] = note
    try:
        result = await getattr(client, request["method"])(**request["arguments"])
        reply["result"] = result.model_dump(mode="json", by_alias=True, exclude_none=True)
    except Exception as failure:
        reply["failure"] = repr(failure)
    print(json.dumps(reply), flush=True)


async def main(mode: Any, command: str, *arguments: str) -> None:
    server = StdioServerParameters(command=command, args=list(arguments), env=dict(os.environ))
    who = Implementation(name="python-sdk", version="1")
    async with Client(server, client_info=who, mode=mode) as client:
        calls = []
        while line := await asyncio.to_thread(sys.stdin.readline):
            calls.append(asyncio.create_task(answer(client, json.loads(line))))
        for call in calls:
            call.cancel()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
