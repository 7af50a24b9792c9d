import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import appHtml from "../../.build/app.html";
import { browserTest } from "../support/chromium.ts";
import { look, markup, openSite } from "./support/site.ts";
import { mockLink, pdf, photo, refusal } from "./support/uploads.ts";

const entryPoints = [join(import.meta.dirname, "support/host.ts")];
const hostScript = buildSync({ entryPoints, bundle: true, write: false }).outputFiles[0].text;
const hostPage = `<!doctype html><iframe sandbox="allow-scripts" style="width:100%;border:0"></iframe>`;
const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src";

async function openApp({ theme = "light", refuses = false, answer } = {}) {
  const { puts, addRoute } = mockLink(answer);
  const { tab, origin } = await openSite(
    (routes) => {
      addRoute(routes);
      routes.get("/", (c) => c.html(hostPage));
      routes.get("/app", (c) => c.html(appHtml, 200, { "Content-Security-Policy": `${policy} ${origin}` }));
    },
    { locale: "en-GB", viewport: { width: 375, height: 560 } },
  );
  await tab.goto(origin);
  await tab.addScriptTag({ content: hostScript });
  await tab.evaluate((options) => startHost(options), { theme, refuses });
  const app = tab.frameLocator("iframe");
  const tell = (method, params) => tab.evaluate(([method, params]) => bridge[method](params), [method, params]);
  const link = {
    upload_url: `${origin}/u/code/`,
    expires_at: new Date(Date.now() + 9e5).toISOString(),
    max_files: 20,
    max_file_bytes: 10 * 1024 ** 2,
    item_id: "item-1",
  };
  return {
    tab,
    app,
    puts,
    link,
    tell,
    show: (structuredContent) => tell("sendToolResult", { content: [], structuredContent }),
    sees: (text) => app.getByText(text).first().waitFor(),
    press: (name) => app.getByRole("button", { name }).click(),
    text: () => app.locator("main").innerText(),
    async lookOnceSized(name) {
      const spare = () => app.locator("main").evaluate((main) => Math.abs(innerHeight - main.offsetHeight));
      await expect.poll(spare, { timeout: 15_000 }).toBeLessThanOrEqual(1);
      await look(tab, name);
    },
  };
}

const item = {
  id: "item-1",
  title: "Blue glazed vase",
  consolidation: { status: "completed" },
  open_question_count: 0,
  consolidated: { value: 1250, low: 900, high: 1600.5, currency: "GBP", summary: "Stoneware.", simulated: true },
  condition: { grade: "Good", notes: "A small chip on the foot rim." },
  categorisation: "Ceramics",
};

browserTest("the card waits, then shows the valuation, in the host's theme and at its own height", async () => {
  const { app, show, tell, sees, text, lookOnceSized } = await openApp();
  await sees("Waiting for ValuAid");
  await lookOnceSized("app-waiting");
  await show({ state: "completed", item });
  await sees("£1,250");
  for (const part of ["£900 to £1,600.50", "Simulated", "small chip", "Ceramics"]) expect(await text()).toContain(part);
  await lookOnceSized("app-completed");

  await tell("setHostContext", { theme: "dark" });
  await expect.poll(() => app.locator("html").evaluate((html) => getComputedStyle(html).colorScheme)).toBe("dark");
  await lookOnceSized("app-completed-dark");
});

browserTest.for([
  ["needs_answers", "Is there a mark on the base?", { open_questions: [{ text: "Is there a mark on the base?" }] }],
  ["failed", "too dark", { failure: { error: "The photo is too dark." } }],
  ["not_started", "No valuation has started", {}],
  ["in_progress", "still working", {}],
  ["a_state_not_known_yet", "still working", {}],
])("while %s, an old valuation is not shown as current", async ([state, says, more]) => {
  const { app, show, sees, text, lookOnceSized } = await openApp();
  await show({ state, item, ...more });
  await sees(says);
  expect(await text()).not.toContain("1,250");
  await lookOnceSized(`app-${state}`);
  await app.getByText("Earlier valuation, no longer current").click();
  await sees("£1,250");
});

browserTest("a bare item is shown by its own status", async () => {
  const { show, sees, text } = await openApp();
  for (const [status, open_question_count, says] of [
    ["completed", 0, "last finished valuation"],
    ["running", 0, "In progress"],
    ["idle", 2, "2 open questions"],
    ["idle", 0, "Not started"],
    ["failed", 0, "Failed"],
  ]) {
    await show({ ...item, consolidation: { status }, open_question_count });
    await sees(says);
    expect((await text()).includes("1,250")).toBe(status === "completed");
  }
});

browserTest("a valuation of any shape is shown as given, with no figure or currency added", async () => {
  const { show, sees, text, lookOnceSized } = await openApp();
  const showOnly = (consolidated) => show({ state: "completed", item: { title: "Vase", consolidated } });

  await showOnly({ value: 0 });
  await sees(/^0$/);
  expect(await text()).not.toMatch(/[$£€]|USD|Range|Simulated/);

  await showOnly({ value: "about 40", low: 12.345, currency: "doubloons", is_rare: false });
  await sees("doubloons");
  expect(await text()).toMatch(/about 40\s+Low\s+12\.345\s+Currency\s+doubloons\s+Is rare\s+No/);

  await showOnly({
    fair_market: { amount_cents: 4200, basis: { a: { b: { c: "too deep" } } } },
    sales: Array.from({ length: 23 }, (_, i) => `Lot ${i}`),
  });
  await sees("And 3 more");
  expect(await text()).toMatch(/Amount cents\s+4200/);
  expect(await text()).not.toContain("too deep");
  await lookOnceSized("app-unknown-shape");

  await showOnly("Priceless");
  await sees("Priceless");
  await showOnly(null);
  await sees("sent no details");
  expect(await text()).not.toMatch(/\d/);
});

browserTest("markup from the engine stays text", async () => {
  const { app, show, sees, text, lookOnceSized } = await openApp();
  await show({
    state: "completed",
    item: { title: markup, condition: markup, consolidated: { summary: markup, [markup]: [markup] } },
    open_questions: [{ text: markup }],
    failure: markup,
  });
  await sees(markup);
  expect((await text()).split(markup)).toHaveLength(8);
  expect(await app.locator("main :is(img, b, script)").count()).toBe(0);
  await lookOnceSized("app-markup");
});

browserTest("an error and a cancellation are shown in place of the wait", async () => {
  const { tell, sees, text, lookOnceSized } = await openApp();
  await tell("sendToolCancelled", {});
  await sees("was cancelled");
  await lookOnceSized("app-cancelled");
  await tell("sendToolResult", { isError: true, content: [{ type: "text", text: `No such item: ${markup}` }] });
  await sees("Did not work");
  expect(await text()).toContain(`No such item: ${markup}`);
  await lookOnceSized("app-error");
});

browserTest("files are sent from inside the chat, which is told only when the person asks", async () => {
  const answer = (_, index) => (index === 0 ? refusal(503, "Busy", { "Retry-After": "1" }) : undefined);
  const { tab, app, puts, link, show, sees, press, lookOnceSized } = await openApp({ theme: "dark", answer });
  await show(link);
  await sees("Choose files");
  await lookOnceSized("app-upload");
  await app.getByLabel("Choose files").setInputFiles([await photo(tab, "front.png"), pdf()]);
  await sees("Send 2 files");
  await show(link);
  await press("Send 2 files");
  await sees("2 files sent");
  await lookOnceSized("app-upload-done");
  expect(new Set(puts.map((put) => put.key)).size).toBe(2);
  expect(await tab.evaluate(() => requests)).toEqual([]);

  await press("Tell the chat");
  await sees("has been told");
  await press("Open in browser");
  await expect
    .poll(() => tab.evaluate(() => requests))
    .toMatchObject([
      { content: [{ text: expect.stringContaining("2 files to item item-1") }] },
      { url: link.upload_url },
    ]);
});

browserTest("a host that opens no links and takes no messages still leaves a way on", async () => {
  const { app, link, show, sees, press, lookOnceSized } = await openApp({ refuses: true });
  await show(link);
  await app.getByLabel("Choose files").setInputFiles(pdf());
  await press("Send 1 file");
  await press("Tell the chat");
  await sees("say in the chat");
  await press("Open in browser");
  await sees(link.upload_url);
  await lookOnceSized("app-upload-refusing-host");
});

browserTest("a link in an old chat says that it has expired", async () => {
  const { app, link, show, sees } = await openApp();
  await show({ ...link, expires_at: "2020-01-01T00:00:00Z" });
  await sees("has expired");
  expect(await app.getByLabel("Choose files").count()).toBe(0);
});
