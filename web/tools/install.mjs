// Usage: node install.mjs build|all [FOLDER...]
// Runs `npm ci` in each folder, or in the current one, unless its node_modules already holds that much of its lock file.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [wanted, ...folders] = process.argv.slice(2);

for (const folder of folders.length > 0 ? folders : ["."]) {
  const mark = join(folder, "node_modules/.warpglass-installed");
  const lock = createHash("sha256")
    .update(readFileSync(join(folder, "package-lock.json")))
    .digest("hex");
  const installed = existsSync(mark) ? readFileSync(mark, "utf8") : "";
  if (installed === `${lock} all` || installed === `${lock} ${wanted}`) continue;
  const scope = wanted === "all" ? "--include=dev" : "--omit=dev";
  const flags = [scope, "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["ci", ...flags], { cwd: folder, stdio: "inherit" });
  writeFileSync(mark, `${lock} ${wanted}`);
}
