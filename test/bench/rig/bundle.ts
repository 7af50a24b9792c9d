import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import { WRANGLER_OFFLINE } from "../../../bin/launcher/offline.js";

const ROOT = join(import.meta.dirname, "../../..");
export const WORKERS = join(import.meta.dirname, "../workers");

export const scratch = mkdtempSync(join(tmpdir(), "valuaid-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => process.exit(128 + constants.signals[signal]));

// JSON with whole-line comments is YAML once they are gone.
export const production = parse(readFileSync(join(ROOT, "wrangler.jsonc"), "utf8").replace(/^\s*\/\/.*/gm, ""));

export async function wrangler(...args) {
  const program = join(ROOT, "node_modules/wrangler/wrangler-dist/cli.js");
  const options = { cwd: ROOT, env: { ...process.env, ...WRANGLER_OFFLINE, WRANGLER_WRITE_LOGS: "false" } };
  return (await promisify(execFile)(process.execPath, [program, ...args], options)).stdout;
}

function configOf(name) {
  if (name === "gateway") return "wrangler.jsonc";
  const { compatibility_date, compatibility_flags, minify } = production;
  const config = { name, main: join(WORKERS, `${name}.ts`), compatibility_date, compatibility_flags, minify };
  const path = join(scratch, `${name}.json`);
  writeFileSync(path, JSON.stringify(config));
  return path;
}

async function build(name) {
  // A plain script has nothing to bundle, and a run of wrangler takes seconds.
  if (name.endsWith(".js")) return { dir: WORKERS, main: name };
  const dir = join(scratch, name);
  const upload = `${dir}.upload`;
  const printed = await wrangler("deploy", "--dry-run", "-c", configOf(name), "--outdir", dir, "--outfile", upload);
  return { dir, main: name === "gateway" ? "index.js" : `${name}.js`, upload, printed };
}

const built = {};

/** What `wrangler deploy` would upload for the gateway, or for a peer in workers/ under the same settings. */
export const bundle = (name) => (built[name] ??= build(name));
