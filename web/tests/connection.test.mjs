import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { needsBrowser, until, withBench } from "./harness.mjs";
import { button, colouredColumns, open, picture, region, waitForData, waitForStatus } from "./page.mjs";

const SERVE = ["serve", "--incident-quota", 0];
const PREFIX = "/node7/gpu";

/** Stands on another port, takes a prefix off each path, and can cut every connection. */
async function startProxy(bench, address) {
  const { port, search } = new URL(address);
  const sockets = new Set();
  const proxy = { isCut: false };
  const server = createServer((incoming, outgoing) => {
    if (!incoming.url.startsWith(`${PREFIX}/`)) return outgoing.writeHead(404).end();
    const { method, headers } = incoming;
    request({ host: "127.0.0.1", port, method, headers, path: incoming.url.slice(PREFIX.length) }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    )
      .on("error", () => outgoing.destroy())
      .end();
  });
  server.on("upgrade", (incoming, browser) => {
    const upstream = connect(port, "127.0.0.1").on("error", () => browser.destroy());
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${incoming.url.slice(PREFIX.length)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    browser.on("close", () => upstream.destroy()).on("error", () => {});
    browser.pipe(upstream).pipe(browser);
  });
  server.on("connection", (socket) => (proxy.isCut ? socket.destroy() : sockets.add(socket)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${server.address().port}${PREFIX}/${search}`;
  proxy.cut = () => {
    proxy.isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  bench.defer(() => server.close(proxy.cut()));
  return proxy;
}

test(
  "behind a proxy's prefix, the page reconnects and fills the gap",
  needsBrowser,
  withBench(
    async (bench) => {
      const proxy = await startProxy(bench, (await bench.serve(SERVE)).url);
      const page = await open(bench, `${proxy.url}#timeline?last=120000000000`);
      const power = picture(region(page, "GPU 0"), "Power");
      await waitForData(power, 3);
      const drawn = async () => {
        const columns = await colouredColumns(power);
        return columns.slice(columns.indexOf(true), columns.lastIndexOf(true) + 1);
      };

      proxy.cut();
      await waitForStatus(page, "Reconnecting");
      // A view that stands still draws new rows at its next pulse, which is due before this timer of the page's own.
      await page.evaluate(() => new Promise((done) => setTimeout(done, 300)));
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      const before = (await drawn()).length;
      // Longer than a reading is held for, so that a gap would show.
      await sleep(3000);
      assert.ok((await drawn()).length <= before + 2);
      proxy.isCut = false;
      await waitForStatus(page, "Live");
      const columnsIn3s = (await colouredColumns(power)).length / 40;
      await until(async () => (await drawn()).length > before + columnsIn3s);
      assert.match((await drawn()).map(Number).join(""), /^1+$/);
    },
    { gpus: 1 },
  ),
);

test(
  "a wrong token is refused, and the shared one controls nothing",
  needsBrowser,
  withBench(
    async (bench) => {
      const { url } = await bench.serve(SERVE);
      const stranger = await bench.page();
      for (const address of [url.replace(/token=.*/, "token=wrong"), url.replace(/\?.*/, "")]) {
        assert.equal((await stranger.goto(address)).status(), 401);
        assert.match(await stranger.innerText("body"), /token/);
        assert.equal(await stranger.getByText("H100").count(), 0);
      }

      const owner = await open(bench, url);
      await region(owner, "GPU 0").getByText("Healthy").waitFor();
      await owner.reload();
      await button(owner, "Share").click();
      const shared = await owner.getByRole("dialog").locator("pre").innerText();
      assert.notEqual(new URL(shared).search, new URL(url).search);

      await stranger.goto(shared);
      await region(stranger, "GPU 0").getByText("H100").waitFor();
      await button(stranger, "Control").click();
      assert.ok(await button(stranger, "Add breakpoint").isDisabled());
      assert.equal(await button(stranger, "Share").count(), 0);
    },
    { gpus: 1 },
  ),
);
