import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { browserTest, launchChromium } from "../support/chromium.ts";
import { connector } from "../support/connector.ts";
import { DEMO_EMAIL, DEMO_PASSWORD, useStack } from "../support/stack.ts";

// Slow enough that a second click lands while the first is on its way.
const stack = useStack({ onRequest: (_, { url }) => (url.includes("/oauth2/authorize") ? sleep(500) : undefined) });
const NAME = "<img src=x onerror=alert(1)> Valuer";

browserTest("a user connects an app with a double click, sees what it spent, and disconnects it", async () => {
  const chromium = await launchChromium();
  onTestFinished(() => chromium.close());
  const tab = await chromium.newPage({ viewport: { width: 720, height: 900 } });
  const { gateway, engine } = stack.urls;
  const redirect_uris = [`${engine}/app/callback`];
  const app = await connector(fetch, gateway, { client_name: NAME, redirect_uris }).register();

  await tab.goto(app.authorizeUrl());
  expect(await tab.getByRole("heading", { level: 1 }).innerText()).toContain(NAME);
  await tab.getByRole("button", { name: "Allow" }).evaluate((button) => {
    button.click();
    setTimeout(() => button.click(), 150);
  });
  await tab.locator("[name=email]").fill(DEMO_EMAIL);
  await tab.locator("[name=password]").fill(DEMO_PASSWORD);
  await tab.keyboard.press("Enter");
  await tab.waitForURL("**/app/callback?*");
  await app.redeem(new URL(tab.url()).searchParams.get("code"));
  await app.mcp().draft();

  await tab.goto(`${gateway}/account`);
  await tab.getByText("1 recent credit-spending call").click();
  const shown = await tab.locator("main").innerText();
  for (const text of [DEMO_EMAIL, NAME, "can spend credits", "create_item"]) expect(shown).toContain(text);

  await tab.getByRole("button", { name: `Disconnect ${NAME}` }).click();
  await tab.getByText("Nothing is connected").waitFor();
  expect((await app.mcp().call("list_items")).status).toBe(401);
});
