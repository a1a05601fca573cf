"""Echo on the Python SDK: over stdio, or over HTTP when it is given a port."""

import sys

from mcp.server.mcpserver import MCPServer

server: MCPServer[None] = MCPServer("echo")


@server.tool(structured_output=False)
async def echo(text: str) -> str:
    """Repeats the text."""
    return f"Echo: {text}"


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]), json_response=True)
else:
    server.run()
