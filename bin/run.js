#!/usr/bin/env node
// Runs a command with a new enough Node and this project's packages, installing either if it is missing.
import { WRANGLER_OFFLINE } from "./launcher/offline.js";
import { prepare } from "./launcher/prepare.js";
import { run } from "./launcher/spawn.js";

const [program, ...args] = process.argv.slice(2);
if (!program) {
  console.error("Name a command to run, as in: node bin/run.js vitest run");
  process.exit(2);
}

await prepare({ devPackages: true });
Object.assign(process.env, WRANGLER_OFFLINE);
process.exit(await run(program, args));
