import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { echoServer } from "./server.mjs";

await echoServer().connect(new StdioServerTransport());
