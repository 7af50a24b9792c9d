import { version } from "../package.json";

export const SERVER = { name: "valuaid-mcp-gateway", title: "ValuAid", version };

/** Workers send none by default, and bot filters refuse requests without one. */
export const USER_AGENT = `${SERVER.name}/${version}`;
