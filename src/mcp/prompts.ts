import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { isObject } from "../toolkit/json.ts";
import { type Exchange, RpcError } from "./exchange.ts";

const VALUE_ITEM = {
  name: "value_item",
  title: "Value an item",
  description: "Gets an item valued from its photos and documents.",
  arguments: [{ name: "item", description: "What it is, in a few words.", required: false }],
};

const promptsIn = ({ view }: Exchange) =>
  view.list.tools.some(({ name }) => name === "create_item") ? [VALUE_ITEM] : [];

export const listPrompts = (exchange: Exchange) => ({ prompts: promptsIn(exchange) });

export function getPrompt(exchange: Exchange) {
  const { name, arguments: args } = exchange.params;
  const prompt = promptsIn(exchange).find((each) => each.name === name);
  if (!prompt) throw new RpcError(INVALID_PARAMS, "Unknown prompt. prompts/list shows the ones that you can use.");
  const item = (isObject(args) && args.item) || "";
  if (typeof item !== "string" || item.length > 200)
    throw new RpcError(INVALID_PARAMS, "item must be text of at most 200 characters.");
  const text = `Please value ${item.trim() ? `this item with ValuAid: ${JSON.stringify(item.trim())}` : "an item with ValuAid"}. Use the photos and documents that I have attached; if you cannot pass them on as files, give me an upload link. Ask me any questions that ValuAid has, and show me the valuation when it is ready.`;
  return { description: prompt.description, messages: [{ role: "user", content: { type: "text", text } }] };
}
