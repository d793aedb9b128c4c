// Usage: node install.mjs build|all. Runs `npm ci` unless node_modules already holds that much of this lock file.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const web = new URL("..", import.meta.url);
const mark = new URL("node_modules/.warpglass-installed", web);
const wanted = process.argv[2];
const lock = createHash("sha256")
  .update(readFileSync(new URL("package-lock.json", web)))
  .digest("hex");

const installed = existsSync(mark) ? readFileSync(mark, "utf8") : "";
if (installed !== `${lock} all` && installed !== `${lock} ${wanted}`) {
  const scope = wanted === "all" ? "--include=dev" : "--omit=dev";
  const flags = [scope, "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
  execFileSync("npm", ["ci", ...flags], { cwd: web, stdio: "inherit" });
  writeFileSync(mark, `${lock} ${wanted}`);
}
