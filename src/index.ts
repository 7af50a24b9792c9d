import { Hono } from "hono";
import { accountRoutes } from "./account/routes.ts";
import { ConfigError, configOf } from "./config.ts";
import { withCors } from "./cors.ts";
import { keyLogin } from "./doors/key-login.ts";
import { DOOR_PATHS, mcpDoor } from "./doors/mcp-door.ts";
import { oauthError, temporarilyUnavailable } from "./grants/provider.ts";
import { log, logFault } from "./log.ts";
import { catalogueOf } from "./mcp/catalogue.ts";
import { oauthRoutes } from "./oauth/routes.ts";
import { uploadRoutes } from "./uploads/routes.ts";

export { UserAgent } from "./agent/user-agent.ts";
export { AddressGate } from "./limits/address-gate.ts";
export { Directory } from "./store/directory.ts";

const app = new Hono<{ Bindings: Env }>({ strict: false });

app.use(async ({ req, env }, next) => {
  const config = configOf(env);
  // Built here, so that a bad declaration fails /health too.
  catalogueOf(config);
  if (req.url.startsWith(`${config.PUBLIC_URL}/`)) return next();
  return withCors(oauthError(421, "wrong_host", `This gateway answers only at its PUBLIC_URL, ${config.PUBLIC_URL}.`));
});

for (const path of DOOR_PATHS) app.all(path, (c) => mcpDoor(c.req.raw, c.env, c.executionCtx, path));
app.get("/health", () => withCors(Response.json({ status: "ok" })));
app.post("/auth/v1/mcp_login", (c) => keyLogin(c.req.raw, c.env));
app.route("/", oauthRoutes);
app.route("/account", accountRoutes);
app.route("/upload", uploadRoutes);

app.notFound(() => withCors(oauthError(404, "not_found", "There is nothing here. The MCP endpoint is /mcp.")));

app.onError((error) => {
  if (error instanceof ConfigError) log("bad_setting", { problem: error.message });
  else logFault("request", error);
  return withCors(temporarilyUnavailable(error instanceof ConfigError ? `${error.message}.` : undefined));
});

export default app;
