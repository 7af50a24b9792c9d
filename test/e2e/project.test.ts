import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { unstable_readConfig } from "wrangler";
import { SETTING_NAMES } from "../../src/config.ts";

test("wrangler.jsonc logs no URLs, fetches only public addresses and claims no route", () => {
  const config = unstable_readConfig({ config: "wrangler.jsonc" });
  expect(config.observability).toEqual({
    enabled: true,
    redact_query_string: true,
    logs: { enabled: true, invocation_logs: false },
    traces: { enabled: false },
  });
  expect(config.compatibility_flags).toContain("global_fetch_strictly_public");
  // From this date `request.signal` fires when a client disconnects.
  expect(config.compatibility_date >= "2026-11-17").toBe(true);
  expect([config.route, config.routes, config.preview_urls]).toEqual([undefined, undefined, false]);
});

test("docs/settings.md has a row for every setting", () => {
  const rows = readFileSync("docs/settings.md", "utf8").match(/(?<=^\| `)[A-Z_]+(?=`)/gm);
  expect(rows.toSorted()).toEqual(SETTING_NAMES.toSorted());
});

test("imports point down the list of folders in docs/architecture.md", () => {
  const folders = readFileSync("docs/architecture.md", "utf8").match(/(?<=^ {2})\w+(?=\/)/gm);
  // The files directly in src are at the bottom, except index.ts.
  const rank = (path) =>
    path === "src/index.ts" ? -1 : path.split("/").length < 3 ? folders.length : folders.indexOf(path.split("/")[1]);
  const upward = globSync("src/**/*.{ts,tsx}").flatMap((file) =>
    (readFileSync(file, "utf8").match(/(?<=from ")\.[^"]+/g) ?? [])
      .map((path) => join(dirname(file), path))
      .filter((target) => target.startsWith("src/") && rank(target) < rank(file))
      .map((target) => `${file} → ${target}`),
  );
  expect(upward).toEqual([]);
});
