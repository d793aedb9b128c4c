// Leaves what `npm pack` takes: dist/, compiled by web/'s TypeScript, and the licence.

import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";

// Under `npm pack`, standard output is for the tarball's name.
const node = (...words) => execFileSync(process.execPath, words, { stdio: ["ignore", 2, 2] });

node("../../web/tools/install.mjs", "all", "../../web", ".");
rmSync("dist", { recursive: true, force: true });
node("../../web/node_modules/typescript/bin/tsc", "--noEmit", "false");
copyFileSync("../../LICENSE", "LICENSE");
