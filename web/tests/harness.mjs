// Runs the built product and Chromium as a user would. CTest passes the build folder in WARPGLASS_BUILD.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = resolve(process.env.WARPGLASS_BUILD ?? join(ROOT, "build"));
export const DATA = process.env.WARPGLASS_TEST_DATA ?? join(ROOT, "../shared");
export const WARPGLASS = join(BUILD, "bin/warpglass");
export const PYTHON = process.env.WARPGLASS_PYTHON ?? "python3";
export const PATIENCE_MS = 120_000;

const BROWSER = [process.env.WARPGLASS_BROWSER ?? "chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder, name)))
  .find(existsSync);

// As in tests/e2e/harness.py: programs that we did not build need the runtime, and their leaks are not ours.
const SANITIZER_ENVIRONMENT = process.env.WARPGLASS_SANITIZER_RUNTIME && {
  ASAN_OPTIONS: `${process.env.ASAN_OPTIONS}:detect_leaks=0:include_if_exists=${ROOT}/tests/sanitizers/%b.options`,
  LSAN_OPTIONS: process.env.LSAN_OPTIONS,
  UBSAN_OPTIONS: process.env.UBSAN_OPTIONS,
  LD_PRELOAD: `${process.env.WARPGLASS_SANITIZER_RUNTIME} libstdc++.so.6`,
};

// Options for `test`.
export const needsBrowser = { skip: BROWSER ? false : "there is no Chromium in PATH" };
export const needsData = {
  skip: existsSync(join(DATA, "recordings")) ? false : "the large test data is not here; see CONTRIBUTING.md",
};

/** Runs `body` with a bench of its own, and ends all that it started: `test("name", withBench(async (bench) => ...))`. */
export function withBench(body, { gpus = 0 } = {}) {
  return async (context) => {
    const bench = new Bench(gpus);
    try {
      await body(bench, context);
      assert.deepEqual(bench.pageErrors, []);
    } catch (error) {
      console.error(await bench.describePages());
      throw error;
    } finally {
      await bench.close();
    }
  };
}

/** A folder to work in, on a machine with only stand-in GPUs. */
class Bench {
  /** Uncaught exceptions and breaches of the content security policy. Any of them fails the test. */
  pageErrors = [];
  #cleanups = [];
  #browser;

  constructor(gpus) {
    this.folder = this.#temporaryFolder();
    // A root with no sys/ hides this machine's own cards.
    const root = this.#temporaryFolder();
    symlinkSync("/proc", join(root, "proc"));
    this.environment = {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      ...SANITIZER_ENVIRONMENT,
      LD_LIBRARY_PATH: join(BUILD, "testing/stand_ins"),
      STAND_IN_GPUS: String(gpus),
      WARPGLASS_NAMESPACE: basename(this.folder),
      WARPGLASS_SYSROOT: root,
      XDG_CACHE_HOME: join(BUILD, "testing/cache"),
    };
  }

  #temporaryFolder() {
    const folder = mkdtempSync(join(tmpdir(), "warpglass-"));
    this.defer(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** A child process, with what it has printed so far in `out` and `err`, and a promise of its `status`. */
  start([program, ...words], env = {}) {
    const options = { cwd: this.folder, env: { ...this.environment, ...env }, detached: true };
    const child = Object.assign(spawn(program, words.map(String), options), { out: "", err: "" });
    child.stdout.setEncoding("utf8").on("data", (text) => (child.out += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (child.err += text));
    child.status = once(child, "close").then(([code, signal]) => code ?? signal);
    this.defer(async () => {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      await child.status;
    });
    return child;
  }

  async run(command, env) {
    const child = this.start(command, env);
    assert.equal(await child.status, 0, child.out + child.err);
    return child;
  }

  /** Starts warpglass with `words`, and waits for the first address that it prints, which becomes `url`. */
  async serve(words, env) {
    const child = this.start([WARPGLASS, ...words], env);
    child.url = await until(() => {
      const url = `${child.out}\n${child.err}`.match(/(https?:\/\/\S+)\s/)?.[1];
      assert.ok(url || child.exitCode === null, child.err);
      return url;
    });
    return child;
  }

  /** A page with cookies of its own, in a laptop's window unless `options` for Playwright's context say otherwise. */
  async page(options = {}) {
    if (!this.#browser) {
      // With no GPU, WebGL needs the software rasteriser.
      const args = ["--disable-background-networking", "--disable-quic", "--enable-unsafe-swiftshader"];
      this.#browser = await chromium.launch({ executablePath: BROWSER, args });
      this.defer(() => this.#browser.close());
    }
    const page = await this.#browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.pageErrors.push(error.stack ?? String(error)));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) this.pageErrors.push(message.text());
    });
    return page;
  }

  /** For a test that has failed, since a time-out does not say what was there instead. */
  async describePages() {
    const pages = this.#browser?.contexts().flatMap((context) => context.pages()) ?? [];
    const texts = pages.map((page) => page.innerText("body", { timeout: 5000 }).catch(String));
    return [...this.pageErrors, ...(await Promise.all(texts))].join("\n----\n");
  }

  async close() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
  }
}

/** The first truthy result of `look`. */
export async function until(look) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const found = await look();
    if (found) return found;
    assert.ok(performance.now() < deadline, `waited in vain for ${look}`);
    await sleep(25);
  }
}

export const bundleSource = (options) => build({ bundle: true, format: "esm", ...options });

/** The exports of a TypeScript file, named from web/, for tests that need no browser. */
export async function importSource(path) {
  const entryPoints = [join(ROOT, "web", path)];
  const { outputFiles } = await bundleSource({ entryPoints, write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}
