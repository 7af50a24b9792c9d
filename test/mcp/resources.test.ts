import { expect, test } from "vitest";
import { createWorld, ENGINE, faults } from "../rig/world.ts";
import { generations } from "../support/mcp.ts";

const world = await createWorld({ RATE_CALLS_PER_MINUTE: 8 });

const read = (mcp, id) => mcp.rpc("resources/read", { uri: `valuaid://items/${id}` });
const cases = generations.flatMap((generation) => ["public", "internal"].map((door) => [door, generation]));

test.for(cases)("an item is listed and read as a resource (%s, %s)", async ([door, generation]) => {
  const user = world.user();
  const id = await user.internal().draft({ title: "Vase" });
  const mcp =
    door === "public" ? (await user.connect({}, { scope: "valuaid:read" })).mcp(generation) : user.internal(generation);
  const uri = `valuaid://items/${id}`;
  expect((await mcp.rpc("resources/list")).result.resources).toContainEqual({
    uri,
    name: "Vase",
    mimeType: "application/json",
  });
  expect((await mcp.rpc("resources/templates/list")).result.resourceTemplates).toMatchObject([
    { uriTemplate: "valuaid://items/{id}" },
  ]);
  const [content] = (await read(mcp, id)).result.contents;
  expect(world.events("tool_call").at(-1)).toMatchObject({ tool: "resources/read", door, outcome: "ok" });
  expect(content.uri).toBe(uri);
  expect(JSON.parse(content.text)).toEqual(await mcp.ok("get_item", { item_id: id }));
});

test.for(generations)("another user's item, a bad id and an unknown URI are errors (%s)", async (generation) => {
  const id = await world.user().internal().draft();
  const mcp = world.user().internal(generation);
  expect((await read(mcp, id)).error.message).toContain("nothing with that id");
  expect((await read(mcp, "..")).error).toMatchObject({ code: -32602, message: expect.stringContaining("UUID") });
  expect((await mcp.rpc("resources/read", { uri: "valuaid://jobs/1" })).error.message).toContain("Resource not found");
  expect((await read(world.mcp("/mcp", undefined, generation), id)).status).toBe(401);
});

test("the list follows the engine's cursor, and names fixed resources once", async () => {
  const mcp = world.user().internal();
  world.intercept(ENGINE, () => Response.json({ items: [{ id: "a" }], next_cursor: "more" }), 1);
  const first = (await mcp.rpc("resources/list")).result;
  expect(first).toMatchObject({ resources: [{ name: "app" }, { name: "Item a" }], nextCursor: "more" });
  world.intercept(ENGINE, () => Response.json({ items: [{ id: "b" }], next_cursor: null }), 1);
  const second = (await mcp.rpc("resources/list", { cursor: "more" })).result;
  expect(second).toEqual({ resources: [expect.objectContaining({ name: "Item b" })] });
  expect(world.sent(ENGINE)[1].url).toContain("cursor=more");
});

test("the engine's error text stays out of a failed read", async () => {
  world.intercept(ENGINE, faults.status(500));
  const { error } = await read(world.user().internal(), crypto.randomUUID());
  expect(error.message).toContain("HTTP 500");
  expect(JSON.stringify(error)).not.toContain("upstream detail");
});

test.for(generations)(
  "reads count against the call limit, whose refusal says when to retry (%s)",
  async (generation) => {
    const mcp = world.user().internal(generation);
    const id = await mcp.draft();
    for (let call = 1; call < 8; call++) expect((await read(mcp, id)).result).toBeDefined();
    for (const { headers, result, error } of [await read(mcp, id), await mcp.call("list_items")]) {
      expect(error?.message ?? result.content[0].text).toContain("8 calls a minute");
      expect(headers.get("retry-after")).toMatch(/^\d+$/);
      expect(headers.get("x-ratelimit")).toBe(`s=m;l=8;r=0;t=${headers.get("retry-after")}`);
    }
  },
);

test.for(cases)("the prompt asks for a valuation (%s, %s)", async ([door, generation]) => {
  const user = world.user();
  const mcp = door === "public" ? (await user.connect()).mcp(generation) : user.internal(generation);
  expect((await mcp.rpc("prompts/list")).result.prompts).toMatchObject([{ name: "value_item" }]);
  const get = (name, item) => mcp.rpc("prompts/get", { name, arguments: { item } });
  expect((await get("value_item", 'a "Ming" vase')).result.messages[0].content.text).toContain('"a \\"Ming\\" vase"');
  expect((await get("value_item", undefined)).result.messages[0].content.text).toContain("value an item");
  expect((await get("value_item", "x".repeat(201))).error.message).toContain("at most 200");
  expect((await get("other", "")).error.message).toContain("Unknown prompt");
});

test("a read-only connection is not offered a prompt that it could not follow", async () => {
  const mcp = (await world.user().connect({}, { scope: "valuaid:read" })).mcp();
  expect((await mcp.rpc("prompts/list")).result.prompts).toEqual([]);
});
