import { DurableObject } from "cloudflare:workers";
import { digest } from "../secrets.ts";
import { MINUTE } from "../time.ts";
import { Records } from "./records.ts";
import { callObject } from "./stubs.ts";

// Part of the stored format: another count would look for records in other objects.
const SHARDS = 8;

/** Strongly consistent records that belong to no one user's agent: sign-ins under way, key owners, what KV may not show yet. */
export class Directory extends DurableObject<Env> {
  readonly #records = new Records(this.ctx.storage.sql, (at) => this.ctx.waitUntil(this.#sweepAfter(at)));

  get(key: string) {
    return this.#records.get<string>(key);
  }

  put(key: string, value: string, expiresAt?: number) {
    this.#records.put(key, value, expiresAt);
  }

  /** Stores `value` unless the key is taken, and returns the value that stands. */
  claim(key: string, value: string) {
    const taken = this.get(key);
    if (taken === undefined) this.put(key, value);
    return taken ?? value;
  }

  /** Of several requests for one record, only the first gets it. */
  take(key: string) {
    const value = this.get(key);
    this.delete(key);
    return value;
  }

  delete(key: string) {
    this.#records.delete(key);
  }

  override alarm() {
    this.#records.purge();
  }

  async #sweepAfter(expiresAt: number) {
    if (!(await this.ctx.storage.getAlarm())) await this.ctx.storage.setAlarm(expiresAt + 10 * MINUTE);
  }
}

/** The directory's record under one key. */
export function directoryEntry(env: Env, key: string) {
  const shard = `shard:${digest(key).charCodeAt(0) % SHARDS}`;
  const call = <Value>(use: (stub: DurableObjectStub<Directory>) => Promise<Value>) =>
    callObject(env.DIRECTORY, shard, use);
  return {
    get: () => call(async (stub) => stub.get(key)),
    put: (value: string, expiresAt?: number) => call((stub) => stub.put(key, value, expiresAt)),
    claim: (value: string) => call((stub) => stub.claim(key, value)),
    take: () => call(async (stub) => stub.take(key)),
    delete: () => call((stub) => stub.delete(key)),
  };
}
