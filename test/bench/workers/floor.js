export default {
  fetch: (request, env) => fetch(env.ENGINE_API_URL + new URL(request.url).pathname, request),
};
