import { spawn } from "node:child_process";
import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs a program, passing signals on to it, and returns its exit code as a shell would report it. */
export function run(program, args, options = { stdio: "inherit" }) {
  const child = spawn(program, args, options);
  const forward = (signal) => child.kill(signal);
  for (const signal of SIGNALS) process.on(signal, forward);

  return new Promise((resolve) => {
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal]));
    child.on("error", (error) => {
      console.error(`Could not run ${program} (${error.code}). Check that it is installed and on PATH.`);
      resolve(127);
    });
  }).finally(() => {
    for (const signal of SIGNALS) process.off(signal, forward);
  });
}
