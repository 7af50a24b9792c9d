import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { dev } from "./commands/dev.ts";

const program = new Command(manifest.name).description(manifest.description).version(manifest.version).addCommand(dev);

await program.parseAsync().catch((error: Error) => program.error(error.message));
