import { once } from "node:events";

/** Opens the DevTools protocol of a gateway that was started with `inspector`. Returns what sends a command. */
export async function inspect({ miniflare }) {
  const socket = new WebSocket(new URL("/gateway", await miniflare.getInspectorURL()), {
    headers: { origin: "http://localhost" },
  });
  const pending = new Map();
  let lastId = 0;
  socket.onmessage = ({ data }) => {
    const { id, result, error } = JSON.parse(data);
    if (error) pending.get(id)?.reject(new Error(`The inspector answered: ${error.message}`));
    else pending.get(id)?.resolve(result);
    pending.delete(id);
  };
  await once(socket, "open", { signal: AbortSignal.timeout(10_000) });
  return (method, params = {}) => {
    const answer = Promise.withResolvers();
    pending.set(++lastId, answer);
    socket.send(JSON.stringify({ id: lastId, method, params }));
    return answer.promise;
  };
}

/** The isolate's heap and buffers, in MB. */
export async function heapMB(command) {
  const { usedSize, embedderHeapUsedSize, backingStorageSize } = await command("Runtime.getHeapUsage");
  return (usedSize + embedderHeapUsedSize + backingStorageSize) / 1e6;
}

export async function liveMB(command) {
  await command("HeapProfiler.collectGarbage");
  return heapMB(command);
}
