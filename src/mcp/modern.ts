import {
  createMcpHandler,
  type JSONRPCRequest,
  METHOD_NOT_FOUND,
  SERVER_INFO_META_KEY,
  Server,
} from "@modelcontextprotocol/server";
import { SERVER } from "../about.ts";
import type { Exchange } from "./exchange.ts";
import { answerDirectly, CAPABILITIES, handle, isServed } from "./methods.ts";
import { MODERN_VERSION, type Reply, rpcError, type WireHeaders } from "./wire.ts";

const handler = createMcpHandler(
  ({ authInfo }) => {
    const exchange = authInfo?.extra?.exchange as Exchange;
    const server = new Server(SERVER, { capabilities: CAPABILITIES, instructions: exchange.view.instructions });
    server.fallbackRequestHandler = ({ method }) => handle(method, exchange);
    return server;
  },
  { legacy: "reject" },
);

const STAMP = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: SERVER } };

/** Serves the stateless 2026-07-28 revision. A tool call whose headers plainly repeat its body has no need of SDK v2. */
export async function answerModern(request: JSONRPCRequest, wire: WireHeaders, exchange: Exchange): Promise<Reply> {
  const { protocolVersionHeader: version, mcpMethodHeader: method, mcpNameHeader: name } = wire;
  if (version === MODERN_VERSION && method === "tools/call" && name === request.params?.name)
    return answerDirectly(request, exchange, STAMP);
  // That includes subscriptions/listen: nothing here changes, and an open stream would keep the agent awake and billed.
  if (request.method !== "server/discover" && !isServed(request.method))
    return rpcError(404, METHOD_NOT_FOUND, "Method not found", request.id);
  const headers = new Headers({ "content-type": "application/json" });
  if (version !== undefined) headers.set("mcp-protocol-version", version);
  if (method !== undefined) headers.set("mcp-method", method);
  if (name !== undefined) headers.set("mcp-name", name);
  const response = await handler.fetch(new Request(exchange.config.PUBLIC_URL, { method: "POST", headers }), {
    parsedBody: { ...request, params: { ...request.params, arguments: undefined } },
    authInfo: { token: "", clientId: "", scopes: [], extra: { exchange } },
  });
  return { status: response.status, body: await response.text() };
}
