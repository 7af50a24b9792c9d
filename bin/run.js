#!/usr/bin/env node
// Runs a command with a new enough Node and this project's packages, installing either if it is missing.
import { prepare } from "./launcher/prepare.js";
import { run } from "./launcher/spawn.js";

const [program, ...args] = process.argv.slice(2);
if (!program) {
  console.error("Name a command to run, as in: node bin/run.js vitest run");
  process.exit(2);
}

await prepare({ devPackages: true });
process.exit(await run(program, args));
