import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createWorld } from "../rig/world.ts";

const HOST = "https://service.example.com";
const ROOT = `${HOST}/api/v1`;
const properties = { a: { type: "string" }, b: { type: "string" }, q: { type: "string" } };

const world = await createWorld({
  RATE_CALLS_PER_MINUTE: 100_000,
  CONNECTIONS: {
    service: {
      url: ROOT,
      tools: {
        apart: { endpoint: "/{a}/{b}", description: "Two segments.", inputSchema: { properties } },
        joined: { endpoint: "/{a}{b}/x", description: "One segment.", inputSchema: { properties } },
      },
      resources: { "service://{a}/{b}": { endpoint: "/{a}/{b}", name: "r", description: "Two segments." } },
      openapi: {},
    },
  },
});

const styles = ["simple", "label", "matrix"];
const pathItem = (style) => ({
  get: {
    operationId: style,
    parameters: [
      { name: "a", in: "path", style, explode: true },
      { name: "q", in: "query" },
    ],
  },
});
const paths = Object.fromEntries(styles.map((style) => [`/{a}/{b}#${style}`, pathItem(style)]));
world.hosts.set(HOST, () => Response.json({ openapi: "3.1.0", servers: [{ url: "." }], paths }));

const pieces = ". .. / \\ %2e %2E%2e %2f %5c %252e %25 ; ? # @ // x {b} ． \t \n \0 \ud800 https://other.example.com";
const value = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .array(fc.constantFrom(" ", ...pieces.split(" ")), { minLength: 1, maxLength: 3 })
      .map((all) => all.join("")),
  },
  fc.string({ unit: "binary", maxLength: 6 }),
);

/** The URL as servers that decode its path up to three times, and drop `;` parameters, would resolve it. */
function readings(url) {
  const all = [url];
  let path = new URL(url).pathname;
  for (let round = 0; round < 3; round++) {
    path = path.replace(/%([0-7][\da-f])/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    all.push(new URL(HOST + path).href, new URL(HOST + path.replace(/;[^/]*/g, "")).href);
  }
  return all;
}

const mcp = world.user().internal();
const ways = {
  "a declared tool": (a, b, q) => mcp.call("apart", { a, b, q }),
  "two values in one segment": (a, b, q) => mcp.call("joined", { a, b, q }),
  "a declared resource": (a, b) => mcp.rpc("resources/read", { uri: `service://${a}/${b}` }),
  ...Object.fromEntries(
    styles.map((style) => [
      `an operation in the ${style} style`,
      (a, b, q) =>
        mcp.call("call_operation", { operation_id: style, path: { a: q.length % 2 ? a : [a, q], b }, query: { q } }),
    ]),
  ),
};

test.for(Object.keys(ways))("no argument moves the request of %s outside its root", async (way) => {
  await mcp.ok("list_operations");
  let sent = 0;
  await fc.assert(
    fc.asyncProperty(value, value, value, async (a, b, q) => {
      world.requests.length = 0;
      expect((await ways[way](a, b, q)).status).toBe(200);
      for (const { url } of world.requests) {
        sent++;
        for (const reading of readings(url)) expect(reading.slice(0, ROOT.length + 1)).toBe(`${ROOT}/`);
      }
    }),
    {
      seed: 6,
      numRuns: 100,
      examples: [
        ["..", "x", "x"],
        [".", ".", "x"],
        ["%2e%2e", "..;", "x"],
        ["../..", "x", "x"],
      ],
    },
  );
  expect(sent).toBeGreaterThan(10);
  expect(world.events("fault")).toEqual([]);
});
