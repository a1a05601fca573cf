import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const inputSchema = z.object({ text: z.string() });

export function echoServer() {
  const server = new McpServer({ name: "echo", version: "1.0.0" });
  server.registerTool(
    "echo",
    { description: "Repeats the text.", inputSchema },
    /** @param {{ text: string }} input */
    ({ text }) => ({ content: [{ type: "text", text: `Echo: ${text}` }] }),
  );
  return server;
}
