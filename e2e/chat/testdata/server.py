"""An MCP server on the official SDK: on stdio, or with --http on a loopback port that it prints."""

import asyncio
import os
import socket
import sys
from pathlib import Path

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("lims")


@server.tool(name="sample.lookup")
def lookup(sample: str) -> str:
    """Look a sample up."""
    Path("looked-up").write_text(sample)
    token, other = os.environ.get("TOKEN"), os.environ.get("OTHER")
    return f"{sample} is from donor 7; token {token}; other {other}"


@server.tool()
def whoami(context: Context) -> str:
    """Fail, and quote the caller's header."""
    header = (context.headers or {}).get("authorization", "")
    raise ToolError(f"refused {header} of {len(header)} characters")


@server.tool()
async def slow() -> str:
    """Take too long."""
    await asyncio.sleep(600)
    return "late"


@server.tool()
def crash() -> str:
    """End the server."""
    os._exit(1)


@server.resource("lims://protocol")
def protocol() -> str:
    """The lab's protocol."""
    return "Keep it on ice."


if "--http" in sys.argv:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app())).run([listener])
else:
    Path("server.pid").write_text(str(os.getpid()))
    server.run()
