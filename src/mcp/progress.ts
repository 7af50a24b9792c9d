import type { Reply } from "./wire.ts";

const encoder = new TextEncoder();

/**
 * Answers in JSON, unless `answer` reports progress first: then in an event stream that ends with its reply.
 * `onGone` hears when the client stops reading.
 */
export function withProgress(
  progressToken: string | number,
  answer: (progress: (progress: number, total: number, message: string) => void) => Promise<Reply>,
  onGone: () => void,
) {
  const { promise, resolve, reject } = Promise.withResolvers<Reply>();
  let events: ReadableByteStreamController | undefined;
  let isGone = false;
  const send = (json: unknown) => isGone || events?.enqueue(encoder.encode(`event: message\ndata: ${json}\n\n`));
  const open = () => {
    // Only a byte stream can cross RPC.
    const body = new ReadableStream({
      type: "bytes",
      start(controller) {
        events = controller;
      },
      cancel() {
        isGone = true;
        onGone();
      },
    });
    resolve({
      status: 200,
      body,
      headers: { "content-type": "text/event-stream", "cache-control": "no-cache, no-transform" },
    });
  };
  answer((progress, total, message) => {
    if (!events) open();
    send(
      JSON.stringify({
        jsonrpc: "2.0",
        method: "notifications/progress",
        params: { progressToken, progress, total, message },
      }),
    );
  })
    .then((reply) => {
      resolve(reply);
      send(reply.body);
    }, reject)
    .finally(() => isGone || events?.close());
  return promise;
}
