import { McpAgent } from "agents/mcp";
import { type Caller, Refusal } from "../caller.ts";
import { configOf } from "../config.ts";
import type { Login, NewKey } from "../grants/agent-keys.ts";
import type { Consent } from "../grants/app-grants.ts";
import type { TokenForm } from "../grants/provider.ts";
import { type Presented, UserGrants } from "../grants/user-grants.ts";
import type { UpstreamTokens } from "../identity/oauth-client.ts";
import { UserCounters } from "../limits/user-counters.ts";
import { LegacyServer } from "../mcp/legacy.ts";
import { type Answer, serve } from "../mcp/serve.ts";
import type { WireHeaders } from "../mcp/wire.ts";
import { Records } from "../store/records.ts";
import { HOUR } from "../time.ts";
import { parseJson } from "../toolkit/json.ts";
import type { Incoming } from "../toolkit/receive.ts";
import { type AgentParts, Call } from "./call.ts";
import { readLarge } from "./large-message.ts";
import { describeLink, type Offer, uploadThroughLink } from "./link-uploads.ts";
import { UploadLinks } from "./upload-links.ts";

export interface Message {
  /** A caller that the door has verified, or a token that only this agent can. */
  from: Caller | Presented;
  wire: WireHeaders;
  /** A large body stays a stream until its sender is known and there is room for it. */
  body: string | Incoming;
  /** Names this message to `cancel`. */
  ticket: string;
}

/**
 * One user's agent: their counters, tokens and tool calls, through every door. It is called by RPC once per message;
 * `McpAgent.serve()` would keep an object per session, with its props in plaintext. RPC methods are async, because
 * only those start the agent.
 */
export class UserAgent extends McpAgent<Env> {
  readonly #legacy = new LegacyServer();
  readonly server = this.#legacy.server;
  readonly #user = String(this.ctx.id.name).slice("user:".length);
  readonly #records = new Records(this.ctx.storage.sql, (at) => this.#sweepAfter(at));
  readonly #cancellable = new Map<string, Call>();
  #parts!: AgentParts;

  async init() {
    const config = configOf(this.env);
    const grants = new UserGrants(this.ctx, this.env, this.#user, this.#records);
    const counters = new UserCounters(this.ctx, this.#records, config);
    this.#parts = { config, grants, counters, links: new UploadLinks(this.env, this.#records, grants.book) };
  }

  override async onStart() {
    await this.init();
    this.#legacy.connect();
  }

  /** A plain success is returned as its body alone: an object keeps its RPC session open until it is collected. */
  async message({ from, wire, body, ticket }: Message): Promise<Answer | string> {
    const { config, grants } = this.#parts;
    let call: Call | undefined;
    try {
      call = new Call(this.#parts, "token" in from ? await grants.callerOf(from) : from);
      this.#cancellable.set(ticket, call);
      const { message, refusal } =
        typeof body === "string"
          ? { message: parseJson(body) }
          : await readLarge(body, config.MAX_BODY_BYTES, call.memory);
      if (refusal) return refusal;
      call.start = Date.now();
      const answer = await serve(message, wire, { config, legacy: this.#legacy, audience: call.caller, host: call });
      if (call.headers) return { ...answer, headers: call.headers };
      return answer.status === 200 && typeof answer.body === "string" && !answer.refused ? answer.body : answer;
    } catch (error) {
      if (error instanceof Refusal) return { status: 401, body: null, refused: error.reason };
      throw error;
    } finally {
      call?.memory.release();
      this.#cancellable.delete(ticket);
    }
  }

  /** The client of a message has gone away. An AbortSignal cannot cross RPC. */
  async cancel(ticket: string) {
    this.#cancellable.get(ticket)?.onGone();
  }

  /** Undefined when the user has too many grants. */
  async authorize(consent: Consent, tokens: UpstreamTokens) {
    return this.#parts.grants.apps.authorize(consent, tokens);
  }

  async token(grant: string, form: TokenForm) {
    const response = await this.#parts.grants.token(grant, form);
    return { status: response.status, body: await response.text() };
  }

  async addKey(key: NewKey, tokens: UpstreamTokens) {
    return this.#parts.grants.keys.add(key, tokens);
  }

  async login(login: Login) {
    return this.#parts.grants.keys.login(login);
  }

  async listGrants() {
    return this.#parts.grants.book
      .all()
      .filter(({ isPending }) => !isPending)
      .map(({ sealed, agentKey, ...shown }) => ({ ...shown, publicKey: agentKey?.publicKey, appId: agentKey?.appId }));
  }

  /** Ends one grant, or all of them. */
  async disconnect(id?: string) {
    const { book } = this.#parts.grants;
    for (const each of id === undefined ? book.all() : [{ id }]) book.end(each.id, "user_disconnected");
  }

  async describeLink(code: string) {
    return describeLink(this.#parts, code);
  }

  async upload(code: string, offer: Offer, body: Incoming) {
    return uploadThroughLink(this.#parts, code, offer, body);
  }

  async sweep() {
    this.#records.delete("sweep");
    this.#parts.grants.book.closeExpired(this.#records.sweep());
  }

  // Expired records are dead at once. Deleting them can wait for the next full hour, which saves an alarm for each.
  #sweepAfter(expiresAt: number) {
    const at = Math.ceil(expiresAt / HOUR) * HOUR;
    if (at >= (this.#records.get<number>("sweep") ?? Number.POSITIVE_INFINITY)) return;
    this.#records.put("sweep", at);
    this.ctx.waitUntil(this.schedule(new Date(at), "sweep", at, { idempotent: true }));
  }
}
