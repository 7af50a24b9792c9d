import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const PROGRAM = join(import.meta.dirname, "../../node_modules/@modelcontextprotocol/conformance/dist/index.js");

export function serverScenarios(generation) {
  const listing = execFileSync(process.execPath, [PROGRAM, "list", "--server"], { encoding: "utf8" });
  return [...listing.matchAll(/^ {2}- (\S+) \[(.*)\]$/gm)]
    .filter(([, , versions]) => versions.includes(generation))
    .map(([, name]) => name);
}

/** Runs the official suite and returns its checks. `onLine` sees what it prints. */
export async function runSuite(command, options, onLine = (_line) => {}) {
  const folder = mkdtempSync(join(tmpdir(), "valuaid-conformance-"));
  const flags = Object.entries({ ...options, "output-dir": folder }).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(process.execPath, [PROGRAM, command, ...flags], { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const closed = once(child, "close");
    for await (const line of createInterface(child.stdout)) await onLine(line);
    await closed;
    return globSync(join(folder, "**/checks.json")).flatMap((path) => JSON.parse(readFileSync(path, "utf8")));
  } finally {
    child.kill();
    rmSync(folder, { recursive: true });
  }
}
