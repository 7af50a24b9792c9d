import { execFileSync } from "node:child_process";

export default () => {
  execFileSync(process.execPath, ["bin/build.js"], { stdio: "inherit" });
};
