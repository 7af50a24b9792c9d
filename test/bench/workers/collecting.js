// Wraps the production bundle with a way to collect garbage: workerd's inspector never answers that command.
import gateway from "./index.js";

export * from "./index.js";

export default {
  fetch(request, env, ctx) {
    if (!request.url.endsWith("/collect")) return gateway.fetch(request, env, ctx);
    // The second finishes freeing the buffers that the first found dead.
    globalThis.gc();
    globalThis.gc();
    return new Response();
  },
};
