import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { McpAgent } from "agents/mcp";
import { behindOAuth } from "./oauth.ts";
import { buildTools, registerTools } from "./tools.ts";

export class Tools extends McpAgent {
  server = new McpServer({ name: "peer", version: "1.0.0" });

  async init() {
    registerTools(this.server, buildTools(), () => this.props.jwt);
  }
}

export default behindOAuth(Tools.serve("/mcp"));
