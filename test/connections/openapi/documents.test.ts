import { expect, test, vi } from "vitest";
import { createWorld, faults } from "../../rig/world.ts";

const HOST = "https://service.example.com";
const DOCUMENT = `${HOST}/api/openapi.json`;

const world = await createWorld({
  CONNECTIONS: {
    first: { url: `${HOST}/api`, openapi: {} },
    proxied: { url: `${HOST}/api`, openapi: { server: "/", under: "/open" } },
  },
});
world.hosts.set(HOST, (request) => Response.json(request.url));

const documentOf = (paths, rest = {}) => ({ openapi: "3.1.0", servers: [{ url: "/api" }], paths, ...rest });
const publish = (document) =>
  world.intercept(DOCUMENT, () => new Response(typeof document === "string" ? document : JSON.stringify(document)));
const idsOf = async (mcp, tool = "list_operations") => (await mcp.ok(tool)).operations.map((each) => each.operation_id);

test("each credential sees only the document that it was given, and fetches it once in five minutes", async () => {
  const user = world.user();
  const [staff, connector, stranger] = [user.internal(), (await user.connect()).mcp(), world.user().internal()];
  publish(documentOf({ "/secret": { get: {} } }));
  expect(await idsOf(staff)).toEqual(["GET /secret"]);
  publish(documentOf({ "/plain": { get: {} } }));
  expect(await idsOf(connector)).toEqual(["GET /plain"]);
  world.intercept(DOCUMENT, faults.status(403));
  expect((await stranger.call("list_operations")).failure).toMatch(/^forbidden: /);
  expect([await idsOf(staff), await idsOf(connector)]).toEqual([["GET /secret"], ["GET /plain"]]);
  expect(world.sent(DOCUMENT)).toHaveLength(3);

  publish(documentOf({ "/newer": { get: {} } }));
  world.advance(301_000);
  expect(await idsOf(connector)).toEqual(["GET /newer"]);
});

test("users who get the same document share one parsed copy", async () => {
  const text = JSON.stringify(documentOf({ "/shared": { get: {} } }));
  publish(text);
  using parse = vi.spyOn(JSON, "parse");
  const ids = await Promise.all(Array.from({ length: 6 }, () => idsOf(world.user().internal())));
  expect(ids.flat()).toEqual(Array(6).fill("GET /shared"));
  expect(parse.mock.calls.filter(([source]) => source === text)).toHaveLength(1);
});

test("a second OpenAPI connection has tools of its own, and may say where its paths start", async () => {
  publish(documentOf({ "/open/a": { get: {} }, "/opened": { get: {} } }, { servers: [{ url: "/inner" }] }));
  const mcp = world.user().internal();
  expect((await mcp.call("list_operations")).failure).toContain("no operation to offer");
  expect(await idsOf(mcp, "proxied_list_operations")).toEqual(["GET /open/a"]);
  expect((await mcp.ok("proxied_call_operation", { operation_id: "GET /open/a" })).body).toBe(`${HOST}/api/open/a`);
});

test.for([
  [[{ url: "https://production.example.com/api/v2/" }], "/a", "/api/v2/a"],
  [[{ url: "//other.example.com/api" }], "/a", "/api/a"],
  [[{ url: "https://other.example.com/api/x" }, { url: `${HOST}/api/y` }], "/a", "/api/y/a"],
  [[{ url: "/api/{version}", variables: { version: { default: "v3" } } }], "/a", "/api/v3/a"],
  [[{ url: "" }], "/api/a", "/api/a"],
  [[{ url: "." }], "/a", "/api/a"],
  [undefined, "/api/größe", "/api/gr%C3%B6%C3%9Fe"],
  [[{ url: "../admin" }], "/a", undefined],
  [[{ url: "/api2" }], "/a", undefined],
  [[{ url: "/api/%2e%2e%2fadmin" }], "/a", undefined],
])("the servers %j never move a call off the connection", async ([servers, path, reached]) => {
  publish(documentOf({ [path]: { get: { operationId: "a" } } }, { servers }));
  const { data } = await world.user().internal().call("call_operation", { operation_id: "a" });
  expect(data?.body).toBe(reached && HOST + reached);
});

test("a document's patterns are shown but left to the service, since one could run for hours", async () => {
  const schema = { type: "string", pattern: "^(a+)+$" };
  publish(documentOf({ "/a": { get: { operationId: "a", parameters: [{ name: "q", in: "query", schema }] } } }));
  const mcp = world.user().internal();
  expect((await mcp.ok("describe_operation", { operation_id: "a" })).parameters).toMatchObject([{ schema }]);
  expect((await mcp.ok("call_operation", { operation_id: "a", query: { q: `${"a".repeat(60)}!` } })).status).toBe(200);
});

test("a YAML document works, with its anchors", async () => {
  publish("openapi: 3.0.0\nx: &read\n  get: {}\npaths:\n  /api/a: *read\n  /api/b:\n    <<: *read\n");
  expect(await idsOf(world.user().internal())).toEqual(["GET /api/a", "GET /api/b"]);
});

test.for([
  ["JSON over 16 MiB", () => `{${" ".repeat(16 * 2 ** 20)}}`, "over the limit, which is 16 MiB"],
  ["YAML over 2 MiB", () => `a: ${"b".repeat(2 * 2 ** 20)}`, "over the limit"],
  ["a web page", () => "<html>upstream detail</html>", "not valid JSON or YAML"],
  ["Swagger 2", () => ({ swagger: "2.0" }), "not OpenAPI 3"],
])("%s is refused, with the reason", async ([, document, reason]) => {
  publish(document());
  const { failure } = await world.user().internal().call("list_operations");
  expect(failure).toMatch(/^bad_document: /);
  expect(failure).toContain(reason);
});

test("hundreds of operations come in pages that fit a model", async () => {
  const get = { summary: "Reads a thing. ".repeat(20), tags: ["things"] };
  publish(documentOf(Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`/things/${n}`, { get }]))));
  const mcp = world.user().internal();
  const seen = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await mcp.ok("list_operations", { limit: 200, cursor });
    expect(JSON.stringify(page).length).toBeLessThan(50_000);
    seen.push(...page.operations.map(({ path }) => path));
    cursor = page.next_cursor;
  }
  expect(seen).toEqual(Array.from({ length: 600 }, (_, n) => `/things/${n}`));
  expect(await mcp.ok("list_operations", { search: "nothing" })).toMatchObject({ total: 0, tags: ["things"] });
});

test("schemas that all refer to each other are described briefly, and can still be called", async () => {
  const names = Array.from({ length: 40 }, (_, n) => `S${n}`);
  const properties = Object.fromEntries(names.map((name) => [name, { $ref: `#/components/schemas/${name}` }]));
  const schemas = Object.fromEntries(names.map((name) => [name, { type: "object", properties }]));
  const parameters = names.map((name) => ({ name, in: "query", style: "deepObject", schema: properties[name] }));
  publish(documentOf({ "/a": { get: { operationId: "a", parameters } } }, { components: { schemas } }));
  const mcp = world.user().internal();
  const described = await mcp.ok("describe_operation", { operation_id: "a" });
  expect(described.parameters).toHaveLength(40);
  expect(JSON.stringify(described).length).toBeLessThan(51_000);
  expect((await mcp.ok("call_operation", { operation_id: "a", query: { S1: {} } })).status).toBe(200);
});
