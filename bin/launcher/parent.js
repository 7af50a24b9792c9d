const stop = () => process.kill(process.pid, "SIGTERM");

/** Sends this process a SIGTERM when the one that started it ends without passing a signal on. */
export function followParent() {
  // An older Node that started this one cannot pass on SIGKILL, but its channel closes.
  process.once("disconnect", stop);
  process.channel?.unref();

  // npm and npx run us under `sh -c`, and Debian's sh dies of a SIGTERM and leaves its child running.
  if (!/valuaid-mcp[^&]*$/.test(process.env.npm_lifecycle_script ?? "")) return;
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && stop(), 250).unref();
}
