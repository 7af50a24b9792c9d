import { env } from "cloudflare:workers";
import { McpServer } from "@modelcontextprotocol/server";
import { createMcpHandler, getMcpAuthContext } from "agents/mcp/server";
import { behindOAuth } from "./oauth.ts";
import { buildTools, registerTools } from "./tools.ts";

const hoisted = env.HOISTED ? buildTools() : undefined;

function createServer() {
  const server = new McpServer({ name: "peer", version: "1.0.0" });
  return registerTools(server, hoisted ?? buildTools(), () => getMcpAuthContext().props.jwt);
}

// The default of 4 MiB would refuse the upload.
const handler = createMcpHandler(createServer, { maxRequestBodySize: 15 * 2 ** 20 });

export default behindOAuth({ fetch: (request, env, ctx) => handler(request, env, ctx) });
