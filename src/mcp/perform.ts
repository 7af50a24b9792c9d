import { Refusal, WRITE } from "../caller.ts";
import { log, logFault } from "../log.ts";
import { ToolError } from "../toolkit/errors.ts";
import type { Tool, ToolContext } from "../toolkit/tool.ts";
import type { Hosted } from "./catalogue.ts";
import type { Host } from "./exchange.ts";

export type Action = Hosted<Pick<Tool, "name" | "access">>;

/**
 * The one path of everything that reaches a connection, be it a tool, a resource or an upload: scope, count, log.
 * `accept` checks the input and returns the work. Throws only a ToolError or a Refusal.
 */
export async function perform<Value>(
  host: Host,
  { name, access, baseUrl }: Action,
  accept: () => (context: ToolContext) => Promise<Value>,
  progress: ToolContext["progress"] = () => {},
) {
  const { user, client, door, scopes } = host.caller;
  const start = Date.now();
  let outcome = "ok";
  let isSpending = false;
  try {
    if (access !== "read" && !scopes.includes(WRITE)) throw new Refusal("read_only");
    const work = acceptAndCount(host, access === "write", accept);
    isSpending = access === "write";
    return await work(host.contextFor(baseUrl, isSpending, progress));
  } catch (error) {
    const known = error instanceof ToolError || error instanceof Refusal;
    if (!known) logFault(name, error);
    const failure = known ? error : new ToolError("fault", "The gateway could not complete the request.");
    outcome = failure instanceof Refusal ? failure.reason : failure.code;
    throw failure;
  } finally {
    log("tool_call", { user, client, door, tool: name, outcome, duration_ms: Date.now() - start });
    if (isSpending) host.wrote(name, outcome);
  }
}

// Bad input counts as a call, so that it is limited too, but never uses up a write.
function acceptAndCount<Work>(host: Host, isWrite: boolean, accept: () => Work) {
  let work: Work;
  try {
    work = accept();
  } catch (error) {
    host.admit(false);
    throw error;
  }
  host.admit(isWrite);
  return work;
}
