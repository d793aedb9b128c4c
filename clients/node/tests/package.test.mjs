import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CLIENT, ROOT, startService, WARPGLASS, withBench } from "./harness.mjs";

const manifest = JSON.parse(readFileSync(join(CLIENT, "package.json"), "utf8"));

test(
  "another project installs the packed client, compiles against it and uses it",
  withBench(async (bench) => {
    // With an empty cache, whatever needed the network would fail.
    const npm = (...words) => bench.run(["npm", ...words, "--offline", "--cache", join(bench.folder, "cache")]);
    const tarball = (await npm("pack", CLIENT)).out.trim().split("\n").at(-1);
    const version = (await bench.run([WARPGLASS, "--version"])).out.match(/\d+\.\d+\.\d+/)[0];
    assert.equal(tarball, `warpglass-${version}.tgz`);

    writeFileSync(join(bench.folder, "package.json"), '{"name": "consumer", "type": "module"}');
    const others = [...Object.keys(manifest.dependencies), "@trpc/server", "@types/node"];
    const folders = others.map((name) => join(CLIENT, "node_modules", name));
    await npm("install", "--ignore-scripts", "--legacy-peer-deps", "--install-links=false", `./${tarball}`, ...folders);
    assert.ok(existsSync(join(bench.folder, "node_modules/warpglass/LICENSE")));

    copyFileSync(join(CLIENT, "tests/consumer/main.ts"), join(bench.folder, "main.ts"));
    const tsc = [process.execPath, join(ROOT, "web/node_modules/typescript/bin/tsc")];
    await bench.run([...tsc, "--strict", "--module", "nodenext", "--target", "es2022", "--types", "node", "main.ts"]);

    const { address } = await startService(bench, { flags: ["--root", "."] });
    const { url } = await bench.serve(["serve", join(ROOT, "tests/fixtures/format-1.warp")]);
    const { out, err } = await bench.run([process.execPath, "main.js", address, url]);
    assert.deepEqual(JSON.parse(out), [32, "invalid", 64, 128, "file", true]);
    assert.equal(err, "");
  }),
);
