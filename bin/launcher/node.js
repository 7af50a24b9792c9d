import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { installOnce, runInstaller } from "./install.js";

const ADVICE = `This needs Node 22.19 or later and found ${process.version}. Install Node 24 from https://nodejs.org`;

function isNewEnough(version) {
  const [major, minor] = version.slice(1).split(".").map(Number);
  return major > 22 || (major === 22 && minor >= 19);
}

const versionOf = (program) => spawnSync(program, ["--version"], { encoding: "utf8" }).stdout ?? "";

export async function ensureNode(root) {
  if (isNewEnough(process.version)) return process.execPath;

  const prefix = join(root, ".toolchain", "node");
  const node = join(prefix, "bin", "node");
  await installOnce(
    root,
    () => isNewEnough(versionOf(node)),
    async () => {
      if (!versionOf("micromamba")) throw new Error(`${ADVICE}, or install micromamba and run this again.`);
      console.error(`Node ${process.version} is too old. Installing Node 24 from conda-forge into ${prefix}`);
      rmSync(prefix, { recursive: true, force: true });
      const create = ["create", "--yes", "--quiet", "--prefix", prefix];
      const args = [...create, "--override-channels", "--channel", "conda-forge", "nodejs=24"];
      await runInstaller(root, "micromamba", args, `micromamba could not install Node. ${ADVICE}`);
    },
  );
  return node;
}
