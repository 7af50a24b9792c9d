import type { Caller, Refusal } from "../caller.ts";
import type { Config } from "../config.ts";
import type { Json } from "../toolkit/json.ts";
import type { ToolContext } from "../toolkit/tool.ts";
import type { View } from "./catalogue.ts";

/** What the caller's agent does for a call. */
export interface Host {
  caller: Caller;
  /** Counts a call, or throws a ToolError. */
  admit(isWrite: boolean): void;
  contextFor(baseUrl: string, isWrite: boolean, progress: ToolContext["progress"]): ToolContext;
  /** Hears the outcome of each write that was admitted. */
  wrote(tool: string, outcome: string): void;
}

/** One message on its way through either protocol generation. */
export interface Exchange {
  config: Config;
  view: View;
  params: Json;
  /** Absent for an anonymous message. */
  host: Host | undefined;
  progress: ToolContext["progress"];
  /** Set by a call that is answered in HTTP instead of by a result. */
  refusal?: Refusal;
}

/** Thrown to answer with a JSON-RPC error. */
export class RpcError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}
