import type { Config } from "../config.ts";
import type { Records } from "../store/records.ts";
import { RETRY_WRITE, ToolError } from "../toolkit/errors.ts";
import { current, type Exhausted, exhausted, plusOne, type Window } from "./window.ts";

const KEY = "counters";
const WRITE_BEHIND_MS = 250;

export class RateLimited extends ToolError {
  readonly window: Exhausted;

  constructor(window: Exhausted, what: "calls" | "writes", isWrite: boolean) {
    const { limit, retryAfter } = window;
    const next = isWrite ? RETRY_WRITE : "Then call again.";
    const message = `Rate limit reached: ${limit} ${what} a minute. Nothing was sent. Wait ${retryAfter} seconds. ${next}`;
    super("rate_limited", message, retryAfter);
    this.window = window;
  }
}

/** One user's calls and writes, across doors and clients. Counting never awaits, so it is exact under concurrency. */
export class UserCounters {
  readonly #ctx: DurableObjectState;
  readonly #records: Records;
  readonly #config: Config;
  readonly #windows: { calls?: Window; writes?: Window };
  #isSaveDue = false;

  constructor(ctx: DurableObjectState, records: Records, config: Config) {
    this.#ctx = ctx;
    this.#records = records;
    this.#config = config;
    this.#windows = records.get(KEY) ?? {};
    if (!records.get(KEY)) records.put(KEY, this.#windows);
  }

  /** Counts one call, or throws RateLimited and counts nothing. */
  admit(isWrite: boolean) {
    const calls = current(this.#windows.calls);
    const writes = current(this.#windows.writes);
    const overCalls = exhausted(calls, this.#config.RATE_CALLS_PER_MINUTE);
    const overWrites = isWrite && exhausted(writes, this.#config.RATE_WRITES_PER_MINUTE);
    if (overWrites && overWrites.retryAfter >= (overCalls?.retryAfter ?? 0))
      throw new RateLimited(overWrites, "writes", true);
    if (overCalls) throw new RateLimited(overCalls, "calls", isWrite);

    this.#windows.calls = plusOne(calls);
    if (isWrite) this.#windows.writes = plusOne(writes);
    // Storing every call would hold each engine request until the write is durable. Spending calls accept that.
    if (isWrite || this.#windows.calls.count === this.#config.RATE_CALLS_PER_MINUTE)
      this.#records.update(KEY, this.#windows);
    else if (!this.#isSaveDue) this.#ctx.waitUntil(this.#saveSoon());
  }

  async #saveSoon() {
    this.#isSaveDue = true;
    await scheduler.wait(WRITE_BEHIND_MS);
    this.#isSaveDue = false;
    this.#records.update(KEY, this.#windows);
    // An eviction that has waited for this task would otherwise come before the commit.
    await this.#ctx.storage.sync();
  }
}
