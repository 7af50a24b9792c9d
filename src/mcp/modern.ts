import { createMcpHandler, type JSONRPCRequest, METHOD_NOT_FOUND, Server } from "@modelcontextprotocol/server";
import { SERVER } from "../about.ts";
import type { Exchange } from "./exchange.ts";
import { CAPABILITIES, handle, isServed } from "./methods.ts";
import { type Reply, rpcError, type WireHeaders } from "./wire.ts";

const handler = createMcpHandler(
  ({ authInfo }) => {
    const exchange = authInfo?.extra?.exchange as Exchange;
    const server = new Server(SERVER, { capabilities: CAPABILITIES, instructions: exchange.view.instructions });
    server.fallbackRequestHandler = ({ method }) => handle(method, exchange);
    return server;
  },
  { legacy: "reject" },
);

/** Serves the stateless 2026-07-28 revision, through SDK v2. */
export async function answerModern(request: JSONRPCRequest, wire: WireHeaders, exchange: Exchange): Promise<Reply> {
  // That includes subscriptions/listen: nothing here changes, and an open stream would keep the agent awake and billed.
  if (request.method !== "server/discover" && !isServed(request.method))
    return rpcError(404, METHOD_NOT_FOUND, "Method not found", request.id);
  const headers = new Headers({ "content-type": "application/json" });
  if (wire.protocolVersionHeader !== undefined) headers.set("mcp-protocol-version", wire.protocolVersionHeader);
  if (wire.mcpMethodHeader !== undefined) headers.set("mcp-method", wire.mcpMethodHeader);
  if (wire.mcpNameHeader !== undefined) headers.set("mcp-name", wire.mcpNameHeader);
  const response = await handler.fetch(new Request(exchange.config.PUBLIC_URL, { method: "POST", headers }), {
    parsedBody: { ...request, params: { ...request.params, arguments: undefined } },
    authInfo: { token: "", clientId: "", scopes: [], extra: { exchange } },
  });
  return { status: response.status, body: await response.text() };
}
