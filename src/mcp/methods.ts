import { INTERNAL_ERROR, type JSONRPCRequest, METHOD_NOT_FOUND } from "@modelcontextprotocol/server";
import { Refusal } from "../caller.ts";
import { logFault } from "../log.ts";
import type { Json } from "../toolkit/json.ts";
import { type Exchange, type Host, RpcError } from "./exchange.ts";
import { getPrompt, listPrompts } from "./prompts.ts";
import { listResources, listTemplates, readResource } from "./resources.ts";
import { callTool } from "./tool-calls.ts";
import { type Reply, rpcError } from "./wire.ts";

export const CAPABILITIES = { tools: {}, resources: {}, prompts: {} };

const FOR_CALLERS = new Map<string, (exchange: Exchange, host: Host) => Json | Promise<Json>>([
  ["tools/call", callTool],
  ["resources/list", listResources],
  ["resources/templates/list", listTemplates],
  ["resources/read", readResource],
  ["prompts/list", listPrompts],
  ["prompts/get", getPrompt],
]);

export const isServed = (method: string) => method === "tools/list" || FOR_CALLERS.has(method);

/** Every method but the handshakes and `ping`, which are the SDKs' own, for both protocol generations. */
export async function handle(method: string, exchange: Exchange): Promise<Json> {
  if (method === "tools/list") return exchange.view.list;
  const handler = FOR_CALLERS.get(method);
  if (!handler || !exchange.host) throw new RpcError(METHOD_NOT_FOUND, "Method not found");
  try {
    return await handler(exchange, exchange.host);
  } catch (error) {
    if (error instanceof RpcError) throw error;
    if (error instanceof Refusal) exchange.refusal = error;
    else logFault(method, error);
    throw new RpcError(INTERNAL_ERROR, "The gateway could not complete the request.");
  }
}

/** Answers without an SDK, which would only check the message again, at about a fifth of a call's CPU time. `stamp` joins the result. */
export const answerDirectly = ({ id, method }: JSONRPCRequest, exchange: Exchange, stamp?: Json): Promise<Reply> =>
  handle(method, exchange).then(
    (result) => ({ status: 200, body: JSON.stringify({ jsonrpc: "2.0", id, result: { ...result, ...stamp } }) }),
    ({ code, message, data }: RpcError) => rpcError(200, code, message, id, data),
  );
