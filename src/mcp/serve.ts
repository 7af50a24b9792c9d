import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import { classifyInboundRequest, INVALID_REQUEST, type JSONRPCRequest } from "@modelcontextprotocol/server";
import type { Audience, RefusalReason } from "../caller.ts";
import type { Config } from "../config.ts";
import { isObject } from "../toolkit/json.ts";
import { catalogueOf } from "./catalogue.ts";
import type { Exchange, Host } from "./exchange.ts";
import type { LegacyServer } from "./legacy.ts";
import { answerModern } from "./modern.ts";
import { withProgress } from "./progress.ts";
import { httpError, isTooDeep, NOT_JSON, type Reply, rpcError, type WireHeaders } from "./wire.ts";

/** A reply, which its door replaces with a challenge if the credential was `refused`. */
export type Answer = Reply & { refused?: RefusalReason; id?: string | number };

export interface Serving {
  config: Config;
  legacy: LegacyServer;
  audience: Audience;
  /** Absent for an anonymous message. */
  host?: Host & { onGone(): void };
}

/** Answers one parsed POST body, in whichever protocol generation it speaks. */
export function serve(message: unknown, wire: WireHeaders, serving: Serving): Answer | Promise<Answer> {
  if (message === undefined) return NOT_JSON;
  if (Array.isArray(message))
    return rpcError(400, INVALID_REQUEST, "Batches are not supported. Send one message per POST.");
  if (isTooDeep(message)) return rpcError(400, INVALID_REQUEST, "The message is nested more than 64 levels deep.");
  const id = isObject(message) && ["string", "number"].includes(typeof message.id) ? message.id : undefined;
  const route = classifyInboundRequest({ httpMethod: "POST", ...wire, body: message });
  if (route.kind === "reject") return rpcError(route.httpStatus, route.code, route.message, id, route.data);

  // Notifications never reach a server: a cancellation would name an id that another client may be using.
  const request = message as JSONRPCRequest;
  if (id === undefined || !request.method) return { status: 202, body: null };
  if (!wire.acceptsJson) return httpError(406, "The Accept header must admit application/json.");
  const version = wire.protocolVersionHeader;
  if (
    route.kind === "legacy" &&
    route.reason !== "initialize" &&
    version &&
    !SUPPORTED_PROTOCOL_VERSIONS.includes(version)
  ) {
    return rpcError(
      400,
      -32000,
      `Unsupported MCP-Protocol-Version. Use ${SUPPORTED_PROTOCOL_VERSIONS.join(", ")} or 2026-07-28.`,
      id,
    );
  }

  const { config, legacy, audience, host } = serving;
  const answer = async (progress: Exchange["progress"]): Promise<Answer> => {
    const exchange: Exchange = {
      config,
      view: catalogueOf(config)(audience),
      params: request.params ?? {},
      host,
      progress,
    };
    const reply = await (route.kind === "modern"
      ? answerModern(request, wire, exchange)
      : legacy.answer(request, exchange));
    return exchange.refusal ? { ...reply, refused: exchange.refusal.reason, id: request.id } : reply;
  };
  const token = request.params?._meta?.progressToken;
  return token !== undefined && wire.acceptsStream && host
    ? withProgress(token, answer, host.onGone)
    : answer(() => {});
}
