import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "./spawn.js";

function isHeld(lock) {
  try {
    return process.kill(Number(readFileSync(lock, "utf8")), 0);
  } catch {
    return false;
  }
}

/** Commands that start together on a fresh clone must not install over each other, or run on half an install. */
export async function installOnce(root, isInstalled, install) {
  const lock = join(root, ".toolchain", "installing.pid");
  while (isHeld(lock) || !isInstalled()) {
    mkdirSync(dirname(lock), { recursive: true });
    try {
      writeFileSync(lock, String(process.pid), { flag: "wx" });
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
      await sleep(200);
      if (!isHeld(lock)) rmSync(lock, { force: true });
      continue;
    }
    return install().finally(() => rmSync(lock, { force: true }));
  }
}

/** Stdin and stdout are left alone: they may be carrying MCP messages. */
export async function runInstaller(cwd, program, args, failure) {
  if ((await run(program, args, { cwd, stdio: ["ignore", 2, 2] })) !== 0) throw new Error(failure);
}
