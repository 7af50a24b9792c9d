import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { dev } from "./commands/dev.ts";
import { doctor } from "./commands/doctor.ts";
import { key } from "./commands/key.ts";
import { login } from "./commands/login.ts";
import { logout } from "./commands/logout.ts";
import { stdio } from "./commands/stdio.ts";
import { value } from "./commands/value.ts";
import { EXIT, Failure } from "./failure.ts";
import { note, printJson } from "./terminal.ts";

const HELP = `
Environment:
  VALUAID_URL              the gateway, in place of --url
  VALUAID_TOKEN            a session token, JWT, agent session or gateway token,
                           in place of a login
  VALUAID_CREDENTIAL_FILE  where the login is kept (~/.config/valuaid-mcp/)

Exit codes:
  0 done, 1 failed, 2 bad usage or file, 3 not signed in, 4 valuation unfinished`;

const program = new Command(manifest.name).description(manifest.description).version(manifest.version).exitOverride();
const commands = [dev, value, login, logout, stdio, doctor, key];
for (const command of commands) program.addCommand(command.copyInheritedSettings(program));

try {
  await program.addHelpText("after", HELP).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && EXIT.bad_input);
  const { code, message } = error instanceof Failure ? error : new Failure("failed", (error as Error).message);
  note(message);
  if (commands.some((command) => command.getOptionValue("json"))) printJson({ error: { code, message } });
  process.exitCode = EXIT[code];
}
