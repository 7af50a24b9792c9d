// The launchers run before anything is installed, so this folder needs only Node 20 and its built-in modules.
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ensureNode } from "./node.js";
import { ensurePackages } from "./packages.js";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Installs what is missing, puts it first on PATH, and returns the Node to use. */
export async function prepare({ devPackages }) {
  try {
    const node = await ensureNode(root);
    process.env.PATH = [join(root, "node_modules", ".bin"), dirname(node), process.env.PATH].join(delimiter);
    await ensurePackages(root, devPackages);
    return node;
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}
