import assert from "node:assert/strict";
import { firstParty, send, signIn } from "../rig/clients.ts";
import { startGateway } from "../rig/host.ts";
import { interleave, oneByOne } from "../rig/measure.ts";
import { printTimings } from "../rig/report.ts";
import { newLink, UPLOAD_ROUTES } from "../rig/uploads.ts";
import { MiB, photo } from "../rig/upstreams.ts";

const SIZES = { "20 KB": 20_000, "200 KB": 200_000, "2 MiB": 2 * MiB, "10 MiB": 10 * MiB };

export async function uploads(pace) {
  const host = await startGateway({ downloads: true });
  const results = {};
  for (const [door, enter] of Object.entries({ "/mcp": signIn, "/internal/mcp": firstParty })) {
    const client = await enter(host);
    const page = { url: await newLink(client), check: (html) => assert.match(html, /porcelain vase/) };
    const entries = { "upload page": oneByOne(host, () => send(page)) };
    for (const [route, request] of Object.entries(UPLOAD_ROUTES)) {
      for (const [name, size] of Object.entries(SIZES))
        entries[`${route}, ${name}`] = oneByOne(host, send, () => request(client, photo(size)));
    }
    results[door] = printTimings(`Uploads on ${door}, one at a time`, await interleave(entries, pace));
  }
  console.log("  A link's CPU includes making the link.");
  return results;
}
