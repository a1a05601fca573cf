// Serves on the port given. Sessions and JSON replies are the SDK's fastest way to serve the revisions before 2026.

import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { argv } from "node:process";
import { echoServer } from "./server.mjs";

const sessionless = toNodeHandler(createMcpHandler(echoServer));
/** @type {Map<unknown, NodeStreamableHTTPServerTransport>} */
const sessions = new Map();

async function openSession() {
  const id = randomUUID();
  const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: () => id, enableJsonResponse: true });
  sessions.set(id, transport);
  await echoServer().connect(transport);
  return transport;
}

createServer(async (request, response) => {
  if (request.headers["mcp-method"]) {
    return sessionless(request, response);
  }
  const transport = sessions.get(request.headers["mcp-session-id"]) ?? (await openSession());
  return transport.handleRequest(request, response);
}).listen(Number(argv[2]), "127.0.0.1");
