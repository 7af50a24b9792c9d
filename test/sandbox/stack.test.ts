import { decodeJwt } from "jose";
import { expect, onTestFinished, test } from "vitest";
import { START_TIMEOUT_MS, startTestStack, useStack } from "../support/stack.ts";

const narrow = useStack({ engineAudiences: ["another-api"] });

const credits = (stack, jwt) =>
  fetch(`${stack.urls.engine}/v1/credits`, { headers: { authorization: `Bearer ${jwt}` } });

test("an engine with narrowed audiences refuses a good JWT", async () => {
  expect((await credits(narrow, await narrow.jwt())).status).toBe(401);
});

test("with VALUAID_AUTH_URL set, the engine trusts that server", { timeout: START_TIMEOUT_MS }, async () => {
  const stack = await startTestStack({ env: { VALUAID_AUTH_URL: narrow.urls.auth, SANDBOX_CREDITS: "7" } });
  onTestFinished(stack.stop);
  const jwt = await stack.jwt();
  expect(decodeJwt(jwt).iss).toBe(narrow.urls.auth);
  expect(await (await credits(stack, jwt)).json()).toEqual({ balance: 7, spent: 0 });
});
