import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { invalidInput, ToolError } from "../toolkit/errors.ts";
import { isObject, type Json, parseShallow } from "../toolkit/json.ts";
import { type Exchange, type Host, RpcError } from "./exchange.ts";
import { perform } from "./perform.ts";

export const errorResult = (text: string) => ({ content: [{ type: "text", text }], isError: true });

export async function callTool(exchange: Exchange, host: Host) {
  const { params, view, progress } = exchange;
  const name = typeof params.name === "string" ? params.name.slice(0, 128) : "(no name given)";
  const tool = view.tools.get(name);
  if (!tool) {
    throw new RpcError(INVALID_PARAMS, `Unknown tool: ${name}. tools/list shows the ones that you can call.`);
  }
  try {
    const result = await perform(host, tool, () => tool.accept(takeArguments(params)), progress);
    // Some hosts show the model only one of the two.
    return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
  } catch (error) {
    if (error instanceof ToolError) return errorResult(error.message);
    throw error;
  }
}

// Taken out of the message, which lives as long as the call does: they may hold megabytes of base64.
function takeArguments(params: Json) {
  const given = params.arguments ?? {};
  params.arguments = undefined;
  const args = typeof given === "string" ? parseShallow(given || "{}") : given;
  if (isObject(args)) return args;
  throw invalidInput("arguments must be an object of named parameters.");
}
