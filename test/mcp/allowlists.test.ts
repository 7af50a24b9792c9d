import { decodeJwt } from "jose";
import { expect, test } from "vitest";
import { agentKey } from "../rig/agent-key.ts";
import { createWorld, ENGINE } from "../rig/world.ts";
import { generations, key } from "../support/mcp.ts";

const TRUSTED = "https://trusted.example.com";
const METADATA = "https://partner.example.com/client.json";
const credits = { endpoint: "/credits", description: "Credits." };

const world = await createWorld({
  AGENT_KEY_SECRET: crypto.randomUUID(),
  VALUAID_CONNECTOR_SCOPES: "engine:connector",
  CONNECTIONS: {
    valuaid: {
      tools: { staff_only: { ...credits, doors: ["internal"] } },
      resources: { "valuaid://credits": { ...credits, name: "credits" } },
    },
  },
  ALLOWLISTS: {
    doors: { public: ["list_jobs"], internal: ["list_items", "get_item", "create_item"] },
    clients: [
      { redirectOrigin: `${TRUSTED}/`, tools: ["list_items", "create_item", "staff_only", "valuaid://credits"] },
      { metadataUrl: METADATA, tools: ["get_job"] },
      { id: "reporting-agent", tools: ["staff_only"] },
      { id: "back-office", tools: ["get_item", "staff_only"] },
    ],
  },
});

const toolsOf = async (mcp) => (await mcp.rpc("tools/list")).result.tools.map(({ name }) => name);
const trusted = { redirect_uris: [`${TRUSTED}/callback`] };

test.for(generations)("each door offers its own list, and nothing else can be called (%s)", async (generation) => {
  const user = world.user();
  const [connector, internal] = [(await user.connect()).mcp(generation), user.internal(generation)];
  expect(await toolsOf(world.mcp("/mcp", undefined, generation))).toEqual(["list_jobs"]);
  expect(await toolsOf(connector)).toEqual(["list_jobs"]);
  expect(await toolsOf(internal)).toEqual(["list_items", "get_item", "create_item"]);
  expect((await connector.call("list_items")).error.message).toContain("Unknown tool");
  expect((await internal.call("list_jobs")).error.message).toContain("Unknown tool");
  expect(world.sent(ENGINE)).toEqual([]);
  expect((await connector.ok("list_jobs")).items).toEqual([]);
});

test.for(generations)(
  "a rule widens the list for its redirect origin, but not past a tool's doors (%s)",
  async (generation) => {
    const mcp = (await world.user().connect(trusted)).mcp(generation);
    expect(await toolsOf(mcp)).toEqual(["list_items", "create_item"]);
    expect(await mcp.draft()).toEqual(expect.any(String));
    expect((await mcp.call("staff_only")).error.message).toContain("Unknown tool");
  },
);

test("a rule gives a read-only connection no write access", async () => {
  const mcp = (await world.user().connect(trusted, { scope: "valuaid:read" })).mcp();
  expect((await mcp.call("create_item", { idempotency_key: key() })).status).toBe(403);
});

test.for([
  [
    "registers the trusted origin but uses its own",
    { redirect_uris: ["https://own.example.com/cb", `${TRUSTED}/callback`] },
  ],
  ["uses a look-alike host", { redirect_uris: [`${TRUSTED}.own.example.com/cb`] }],
  ["uses another port", { redirect_uris: [`${TRUSTED}:8443/cb`] }],
  ["uses another scheme", { redirect_uris: ["app://trusted.example.com/cb"] }],
  ["claims a name", { client_name: "reporting-agent", client_uri: METADATA }],
  ["asks for an id", { client_id: METADATA }],
])("a client that %s gets its door's list", async ([, metadata]) => {
  expect(await toolsOf((await world.user().connect(metadata)).mcp())).toEqual(["list_jobs"]);
});

test("a client is matched by the URL of its metadata document", async () => {
  const app = world.app();
  app.client = { client_id: METADATA };
  const document = {
    ...app.client,
    client_name: "Partner",
    redirect_uris: [app.redirectUri],
    token_endpoint_auth_method: "none",
  };
  world.intercept(METADATA, () => Response.json(document));
  await app.connect(world.user().browser);
  expect(await toolsOf(app.mcp())).toEqual(["get_job"]);
});

test("a client is matched by its id", async () => {
  const mcp = world.mcp("/internal/mcp", await world.auth.jwt(world.user().id, { azp: "reporting-agent" }));
  expect(await toolsOf(mcp)).toEqual(["staff_only"]);
  expect((await mcp.ok("staff_only")).spent).toBe(0);
});

test("resources and the prompt are no way around a list", async () => {
  const user = world.user();
  const id = await user.internal().draft();
  const mcp = (await user.connect()).mcp();
  expect((await mcp.rpc("resources/list")).result.resources.map(({ name }) => name)).toEqual(["app"]);
  expect((await mcp.rpc("prompts/list")).result.prompts).toEqual([]);
  for (const uri of [`valuaid://items/${id}`, "valuaid://credits"]) {
    expect((await mcp.rpc("resources/read", { uri })).error.message).toContain("Resource not found");
  }
  const widened = (await user.connect(trusted)).mcp();
  expect((await widened.rpc("resources/read", { uri: "valuaid://credits" })).result.contents[0].text).toContain(
    "balance",
  );
});

test("the engine can tell a connector's JWT by the configured scopes", async () => {
  const user = world.user();
  await (await user.connect()).mcp().ok("list_jobs");
  await user.internal().ok("list_items");
  const [connector, internal] = world
    .sent(ENGINE)
    .map(({ headers }) => decodeJwt(headers.authorization.slice(7)).scope);
  expect(connector.split(" ")).toContain("engine:connector");
  expect(internal).toBeUndefined();
});

test.for([
  ["back-office", ["get_item"]],
  [METADATA, []],
  ["no-such-app", ["list_items", "get_item", "create_item"]],
])("an agent key's app id, which anyone can type, never widens the door's list (%s)", async ([app_id, tools]) => {
  const login = await agentKey(world, world.user(), undefined, { app_id });
  expect(await toolsOf((await login()).mcp)).toEqual(tools);
});
