// Usage: node bundle.mjs FOLDER. Leaves there the files that the executable embeds.

import { copyFileSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const web = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(process.argv[2]);
const common = { absWorkingDir: web, outdir, bundle: true, minify: true, target: "es2022", logLevel: "warning" };

function marketEntries() {
  const folder = join(web, "market");
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".entry.ts")) : [];
  return Object.fromEntries(names.map((name) => [`market/${name.replace(".entry.ts", "")}`, join(folder, name)]));
}

mkdirSync(outdir, { recursive: true });
for (const name of ["index.html", "icon.svg"]) copyFileSync(join(web, "src", name), join(outdir, name));
await Promise.all([
  // three.js is most of the code and few visits need it, so it is a file that the page asks for later.
  build({
    ...common,
    format: "esm",
    entryPoints: { app: "src/main.tsx", surface_scene: "src/widgets/surface_scene.ts" },
    external: ["./surface_scene.js"],
    loader: { ".woff2": "binary" },
  }),
  build({ ...common, entryPoints: { app: "src/styles/index.css" } }),
  build({ ...common, format: "iife", entryPoints: marketEntries() }),
]);
