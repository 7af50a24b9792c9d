import { callObject } from "../store/stubs.ts";
import type { UserAgent } from "./user-agent.ts";

/** Calls a user's agent. A name taken from an unchecked token must pass `isKnownUser` first. */
export const atAgent = <Value>(
  env: Env,
  user: string,
  use: (agent: DurableObjectStub<UserAgent>) => Promise<Value>,
  retries?: number,
) => callObject(env.AGENTS, `user:${user}`, use, retries);
