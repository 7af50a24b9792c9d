import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installOnce, runInstaller } from "./install.js";

const packagesIn = (lockFile) => (existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, "utf8")).packages : {});

export async function ensurePackages(root, devPackages) {
  const lockFile = join(root, "package-lock.json");
  // npm leaves the lock file out of a package, and whoever installed that package owns its dependencies.
  if (!existsSync(lockFile)) return;

  // npm records what it installed, so `npm install` by hand counts as much as our own `npm ci`.
  function isFresh() {
    const installed = packagesIn(join(root, "node_modules", ".package-lock.json"));
    return Object.entries(packagesIn(lockFile)).every(([path, wanted]) => {
      const mayBeAbsent = path === "" || wanted.optional || ((wanted.dev || wanted.devOptional) && !devPackages);
      return installed[path] ? installed[path].version === wanted.version : mayBeAbsent;
    });
  }

  await installOnce(root, isFresh, async () => {
    console.error("Installing packages with npm ci");
    const args = ["ci", "--include=dev", "--no-audit", "--no-fund"];
    await runInstaller(root, "npm", args, "npm ci failed. Fix the cause shown above and run this again.");
  });
}
