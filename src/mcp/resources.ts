import { INTERNAL_ERROR, INVALID_PARAMS, UriTemplate } from "@modelcontextprotocol/server";
import app from "../../.build/app.html";
import type { Config } from "../config.ts";
import { APP_URI } from "../connections/valuaid/guidance.ts";
import { ToolError } from "../toolkit/errors.ts";
import type { Json } from "../toolkit/json.ts";
import type { Resource, ToolContext } from "../toolkit/tool.ts";
import type { Hosted } from "./catalogue.ts";
import { type Exchange, type Host, RpcError } from "./exchange.ts";
import { perform } from "./perform.ts";

const NOT_FOUND = -32002;
const MAX_URI = 2048;

// `ui.domain` is left out because ChatGPT and Claude want different values there.
const appResource = ({ PUBLIC_URL }: Config) => ({
  uri: APP_URI,
  mimeType: "text/html;profile=mcp-app",
  _meta: { ui: { csp: { connectDomains: [PUBLIC_URL] }, prefersBorder: false }, "openai/widgetDomain": PUBLIC_URL },
});

const describe = ({ name, description, mimeType }: Resource) => ({ name, description, mimeType });

const isTemplate = ({ uri }: Resource) => UriTemplate.isTemplate(uri);

export const listTemplates = ({ view }: Exchange) => ({
  resourceTemplates: view.resources.filter(isTemplate).map((each) => ({ uriTemplate: each.uri, ...describe(each) })),
});

export async function listResources({ view, config, params: { cursor } }: Exchange, host: Host) {
  if (cursor != null && (typeof cursor !== "string" || cursor.length > 512)) {
    throw new RpcError(INVALID_PARAMS, "cursor must be the nextCursor of the page before.");
  }
  const fixed = [
    { ...appResource(config), name: "app", description: "The upload control and the valuation card." },
    ...view.resources.filter((each) => !isTemplate(each)).map((each) => ({ uri: each.uri, ...describe(each) })),
  ];
  const paged = view.resources.find(({ list }) => list && view.tools.has(list.follows));
  const page =
    paged &&
    (await asRead(host, "resources/list", paged, async (context) => paged.list?.page(cursor || undefined, context)));
  return { ...page, resources: [...(cursor ? [] : fixed), ...(page?.resources ?? [])] };
}

export async function readResource({ view, config, params: { uri } }: Exchange, host: Host) {
  if (typeof uri !== "string" || uri.length > MAX_URI)
    throw new RpcError(INVALID_PARAMS, "uri must be a resource's URI.");
  if (uri === APP_URI) return { contents: [{ ...appResource(config), text: app }] };
  for (const resource of view.resources) {
    const variables = resource.template.match(uri);
    if (!variables) continue;
    const text = await asRead(host, "resources/read", resource, (context) => resource.read(variables, context), {
      uri,
    });
    return { contents: [{ uri, mimeType: resource.mimeType, text }] };
  }
  throw new RpcError(NOT_FOUND, "Resource not found. resources/list shows the ones that you can read.", { uri });
}

async function asRead<Value>(
  host: Host,
  name: string,
  { baseUrl }: Hosted<Resource>,
  work: (context: ToolContext) => Promise<Value>,
  data?: Json,
) {
  try {
    return await perform(host, { name, access: "read", baseUrl }, () => work);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    const code = { not_found: NOT_FOUND, invalid_input: INVALID_PARAMS, rejected: INVALID_PARAMS }[error.code];
    throw new RpcError(code ?? INTERNAL_ERROR, error.message, data);
  }
}
