import { setTimeout as sleep } from "node:timers/promises";
import { call, firstParty, getItem, send, signIn } from "./rig/clients.ts";
import { startGateway } from "./rig/host.ts";
import { load } from "./rig/measure.ts";
import { printTable } from "./rig/report.ts";
import { refresh } from "./wide/sign-in.ts";

const COLUMNS = [
  "workerRequests",
  "objectRequests",
  "agentMs",
  "rowsWritten",
  "alarmsSet",
  "kvReads",
  "kvWrites",
  "logBytes",
];
// Longer than the call counter is written behind.
const SETTLE_MS = 1100;

/** What Cloudflare would bill for, counted inside the production bundle. */
export async function counts() {
  const host = await startGateway({ wrapper: "counting.js" });
  const results = {};
  const take = async () => (await fetch(`${host.origin}/counts`)).json();
  async function count(name, act, times = 1) {
    await take();
    const logged = host.logs.bytes;
    const value = await act();
    await sleep(SETTLE_MS);
    const seen = { ...(await take()), logBytes: host.logs.bytes - logged };
    results[name] = Object.fromEntries(COLUMNS.map((column) => [column, (seen[column] ?? 0) / times]));
    return value;
  }

  const { user } = await count("registration and sign-in, new user", () => signIn(host));
  const client = await count("registration and sign-in, known user", () => signIn(host, user));
  const read = getItem(client);
  await count("first read with a token", () => send(read));
  await count("read, busy (back to back)", () => load(host, [read], 1000), 1000);
  await count("read, sparse (seconds apart)", () => send(read));
  await count("write", () => send(call(client, "create_item", { idempotency_key: crypto.randomUUID() })));
  const internal = getItem(await firstParty(host, user));
  await count("read on /internal/mcp, sparse", () => send(internal));
  await host.evict(user);
  await count("read, agent evicted", () => send(read));
  await host.restart();
  await count("read, agent evicted and a new isolate", () => send(read));
  await count("refresh", () => refresh(client.app));

  const rows = Object.entries(results).map(([name, figures]) => [name, ...Object.values(figures)]);
  printTable("Billed units", COLUMNS, rows);
  console.log("  Each alarm that is set is one more row written, and one more object request when it fires.");
  console.log("  agentMs is wall time, write-behind included. In production, add the wait for the engine and for KV.");
  return results;
}
