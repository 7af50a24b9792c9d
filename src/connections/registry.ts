import type { Config } from "../config.ts";
import type { Connection } from "../toolkit/tool.ts";
import { valuaidConnection } from "./valuaid/connection.ts";

/** Every service behind the gateway. Throws a ConfigError for a bad declaration. */
export const connectionsOf = (config: Config): Connection[] => [valuaidConnection(config)];
