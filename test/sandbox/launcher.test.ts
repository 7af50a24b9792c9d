import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { tempDir } from "../support/stack.ts";

const INSTALLING = "Installing packages";

/** A project with our launcher and one local dependency, so that npm needs no registry. */
async function project() {
  const cwd = await tempDir();
  onTestFinished(() => rm(cwd, { recursive: true }));
  await cp(new URL("../../bin", import.meta.url), join(cwd, "bin"), { recursive: true });
  await mkdir(join(cwd, "dep"));
  await writeFile(join(cwd, "dep/package.json"), JSON.stringify({ name: "dep", version: "1.0.0" }));
  await writeFile(join(cwd, "package.json"), JSON.stringify({ type: "module", dependencies: { dep: "file:dep" } }));

  const exec = (program, ...args) => promisify(execFile)(program, args, { cwd }).catch((failure) => failure);
  await exec("npm", "install", "--offline", "--no-audit");
  const run = (...args) => exec(process.execPath, "bin/run.js", ...args);
  return { cwd, run, remove: (path) => rm(join(cwd, path), { recursive: true }) };
}

test("after npm install, a command runs at once and its exit code is passed on", async () => {
  const { run } = await project();
  expect(await run("node", "-e", "process.exit(7)")).toMatchObject({ code: 7, stderr: "" });
  expect(await run("no-such-program")).toMatchObject({ code: 127, stderr: expect.stringContaining("no-such-program") });
});

test("commands that start together on a fresh clone install once, and keep stdout to themselves", async () => {
  const { run, remove } = await project();
  await remove("node_modules");
  const results = await Promise.all([1, 2, 3].map(() => run("node", "-p", "require('dep/package.json').name")));
  expect(results.map(({ stdout }) => stdout)).toEqual(["dep\n", "dep\n", "dep\n"]);
  expect(results.filter(({ stderr }) => stderr.includes(INSTALLING))).toHaveLength(1);
});

test("an installed package, which has no lock file, never installs", async () => {
  const { run, remove } = await project();
  await Promise.all([remove("node_modules"), remove("package-lock.json")]);
  expect(await run("node", "-p", "1")).toEqual({ stdout: "1\n", stderr: "" });
});

test("a signal reaches the command", async () => {
  const { cwd } = await project();
  const script = "process.on('SIGTERM', () => process.exit(5)); console.log('up'); setTimeout(() => {}, 60000)";
  const launcher = spawn(process.execPath, ["bin/run.js", "node", "-e", script], { cwd });
  await once(launcher.stdout, "data");
  launcher.kill("SIGTERM");
  expect(await once(launcher, "exit")).toEqual([5, null]);
});
