import type { Caller } from "../caller.ts";
import type { Config } from "../config.ts";
import type { UserGrants } from "../grants/user-grants.ts";
import { RateLimited, type UserCounters } from "../limits/user-counters.ts";
import { rateLimitHeaders } from "../limits/window.ts";
import type { Host } from "../mcp/exchange.ts";
import { SECOND, within } from "../time.ts";
import { confinedHttp, type JwtSource } from "../toolkit/http.ts";
import { Allowance } from "../toolkit/memory.ts";
import type { ToolContext } from "../toolkit/tool.ts";
import type { UploadLinks } from "./upload-links.ts";

// Clients give up after about 60 seconds, and a write that they give up on has an unknown outcome.
const WRITE_LIMIT = 50 * SECOND;

export interface AgentParts {
  config: Config;
  grants: UserGrants;
  counters: UserCounters;
  links: UploadLinks;
}

/** One message or upload being served: ties its caller to the user's counters, tokens and links. */
export class Call implements Host {
  readonly caller: Caller;
  readonly memory: Allowance;
  /** When the request had arrived in full. */
  start = Date.now();
  /** To go on the reply. */
  headers: Record<string, string> | undefined;
  readonly #parts: AgentParts;
  readonly #gone = Promise.withResolvers<true>();

  constructor(parts: AgentParts, caller: Caller) {
    this.#parts = parts;
    this.caller = caller;
    this.memory = new Allowance(caller.user);
  }

  onGone = () => this.#gone.resolve(true);

  admit(isWrite: boolean) {
    try {
      this.#parts.counters.admit(isWrite);
    } catch (error) {
      if (error instanceof RateLimited) this.headers = rateLimitHeaders(error.window);
      throw error;
    }
  }

  contextFor(baseUrl: string, isWrite: boolean, progress: ToolContext["progress"]): ToolContext {
    const { caller, memory } = this;
    const { config, links } = this.#parts;
    const deadline = isWrite ? this.start + WRITE_LIMIT : Number.POSITIVE_INFINITY;
    return {
      caller,
      config,
      memory,
      progress,
      http: confinedHttp(baseUrl, this.#jwts(), config.ENGINE_TIMEOUT_MS, deadline),
      pause: async (ms) => !(await within(ms, this.#gone.promise)),
      createUploadLink: (target) => links.create(caller, target),
    };
  }

  wrote(tool: string, outcome: string) {
    const { credential } = this.caller;
    if (credential.kind === "grant") this.#parts.grants.book.noteWrite(credential.grant, tool, outcome);
  }

  #jwts(): JwtSource {
    const { credential } = this.caller;
    if (credential.kind === "grant") return this.#parts.grants.custody.jwtsOf(credential.grant, credential.key);
    return { current: () => credential.jwt, renew: async () => undefined };
  }
}
