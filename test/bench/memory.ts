import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getItem, inTurn, send, signIn } from "./rig/clients.ts";
import { startWeighedGateway } from "./rig/inspector.ts";
import { quantile } from "./rig/measure.ts";
import { printTable } from "./rig/report.ts";
import { UPLOAD_ROUTES } from "./rig/uploads.ts";
import { engine, MiB, photo } from "./rig/upstreams.ts";

const SENDERS = 8;
const SIZE = 10 * MiB;
const LIMIT_MB = 100;

async function timed(act) {
  const start = performance.now();
  await act();
  return performance.now() - start;
}

/** Sends the uploads at once, and returns what `sample` gave meanwhile. */
async function during(uploads, sample) {
  const samples = [];
  let isDone = false;
  const sent = Promise.allSettled(uploads.map(send)).finally(() => {
    isDone = true;
  });
  while (!isDone) samples.push(await sample().finally(() => sleep(5)));
  const failure = (await sent).find(({ reason }) => reason);
  if (failure) throw failure.reason;
  return samples;
}

/** Stops with a tenth of the body to go, when it holds the most. Returns what hangs up. */
async function stall({ url, method, headers, body }) {
  const sender = request(url, { method, headers: { ...headers, "content-length": body.length } }).on("error", () => {});
  await new Promise((resolve) => sender.write(body.subarray(0, body.length * 0.9), resolve));
  await sleep(500);
  return () => sender.destroy();
}

async function measureRoute(route) {
  const { host, heapMB, liveMB } = await startWeighedGateway({ downloads: true });
  const [bystander, ...senders] = await inTurn(SENDERS + 1, () => signIn(host));
  const uploads = () => Promise.all(senders.map((client, index) => route(client, photo(SIZE, index))));
  const smallCall = () => timed(() => send(getItem(bystander)));

  const quiet = await inTurn(50, smallCall);
  const idle = await liveMB();
  // Three passes, since forcing collections would hide the garbage and slow the small calls.
  const busy = await during(await uploads(), smallCall);
  await liveMB();
  const unforced = await during(await uploads(), heapMB);
  const live = await during(await uploads(), liveMB);
  // A decode can slip in between a collection and its reading. What two readings in a row both show was held.
  const held = Math.max(...live.slice(1).map((megabytes, index) => Math.min(megabytes, live[index])));

  const [first, second, third] = await uploads();
  const alone = await timed(() => send(first));
  const hangUp = await stall(second);
  const besideStalled = await timed(() => send(third));
  hangUp();
  await host.stop();
  return {
    "idle MB": idle,
    "peak live MB": held,
    [`under ${LIMIT_MB} MB`]: held < LIMIT_MB ? "met" : "MISSED",
    "highest one reading after a collection": Math.max(...live),
    "live samples": live.length,
    "peak MB with garbage": Math.max(...unforced),
    "small call p50 ms, quiet": quantile(quiet, 0.5),
    "small call p50 ms, meanwhile": quantile(busy, 0.5),
    "small call worst ms, meanwhile": Math.max(...busy),
    "one upload ms, alone": alone,
    "one upload ms, beside a stalled sender": besideStalled,
  };
}

export async function memory() {
  engine.uploadDelayMs = 300;
  const results = {};
  for (const [name, route] of Object.entries(UPLOAD_ROUTES)) results[name] = await measureRoute(route);
  engine.uploadDelayMs = 0;
  const columns = Object.values(results);
  const rows = Object.keys(columns[0]).map((figure) => [figure, ...columns.map((column) => column[figure])]);
  printTable(`${SENDERS} uploads of 10 MiB at once, all intact: heap and buffers`, Object.keys(results), rows);
  console.log("  Memory is sampled between tasks, so a copy that lives only within one task is not in the live peak.");
  return results;
}
