import type { Audience, RefusalReason } from "../caller.ts";
import type { Config } from "../config.ts";
import { catalogueOf } from "./catalogue.ts";
import type { Exchange, Host } from "./exchange.ts";
import { classify } from "./generations.ts";
import type { LegacyServer } from "./legacy.ts";
import { answerModern } from "./modern.ts";
import { withProgress } from "./progress.ts";
import { httpError, type Reply, type WireHeaders } from "./wire.ts";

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
  const sorted = classify(message, wire);
  if ("status" in sorted) return sorted;
  if (!wire.acceptsJson) return httpError(406, "The Accept header must admit application/json.");
  const { request, isModern } = sorted;
  const { config, legacy, audience, host } = serving;
  const answer = async (progress: Exchange["progress"]): Promise<Answer> => {
    const exchange: Exchange = {
      config,
      view: catalogueOf(config)(audience),
      params: request.params ?? {},
      host,
      progress,
    };
    const reply = await (isModern ? answerModern(request, wire, exchange) : legacy.answer(request, exchange));
    return exchange.refusal ? { ...reply, refused: exchange.refusal.reason, id: request.id } : reply;
  };
  const token = request.params?._meta?.progressToken;
  return token !== undefined && wire.acceptsStream && host
    ? withProgress(token, answer, host.onGone)
    : answer(() => {});
}
