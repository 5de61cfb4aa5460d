// verify.html and the bundled package, in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { SigningKey, buildReceipt, signReceipt } from "agent-work-receipt";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { draft, fixturePath, fixtureText, policyFor, scratch, setting, written } from "./support.js";

const key = SigningKey.generate();
const good = await signReceipt(buildReceipt(draft()), key);
const forged = await signReceipt(buildReceipt(draft()), SigningKey.generate(), { keyId: key.publicKey.keyId });
const altered = good.replace("Fix the link", "Fix nothing");
let browser;

before(async () => {
  const executablePath = execFileSync("which", ["chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
});
after(() => browser.close());

/** Runs `use` on the page. It may ask for nothing but itself, and may report no error. */
async function withPage(use, { url, ...device } = {}) {
  url ??= pathToFileURL(join(setting("AWR_BINARIES"), "verify.html")).href;
  const page = await browser.newPage(device);
  page.setDefaultTimeout(120_000);
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  await use(page, errors);
  assert.deepEqual(requests, [url]);
  assert.deepEqual(errors, []);
  await page.close();
}

/** The report's tone and headline. */
async function verdict(page) {
  const box = page.locator("#result .verdict").first();
  return `${(await box.getAttribute("class")).replace("verdict ", "")}: ${await box.locator("strong").innerText()}`;
}

async function drop(page, selector, name, content) {
  const dataTransfer = await page.evaluateHandle(([name, bytes]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, [name, [...Buffer.from(content)]]);
  await page.dispatchEvent(selector, "drop", { dataTransfer });
}

test("good, forged and altered receipts are told apart, offline", () =>
  withPage(async (page) => {
    await page.fill("#receipts-text", forged);
    assert.match(await verdict(page), /^open: .*not checked/i);
    await page.fill("#keys-text", key.publicKey.jwks);
    assert.match(await verdict(page), /^bad: .*signature/i);
    await page.fill("#receipts-text", altered);
    assert.match(await verdict(page), /^bad: .*altered/i);
    await page.fill("#receipts-text", good);
    assert.match(await verdict(page), /^(open|plain|good): .*signed/i);
    await page.click("#keys .clear");
    await page.setInputFiles("#policy input", written("policy.toml", policyFor(key.publicKey)));
    assert.match(await verdict(page), /^good: .*trusted/i);
  }, { offline: true }));

test("a log proof is an answer of its own, and needs the log's key", () =>
  withPage(async (page) => {
    const logged = (state) => page.innerText(`#result .logged.${state}`);
    const files = ["signed.json", "log/signed.tlog-proof"].map(fixturePath);
    await page.setInputFiles("#receipts input", files);
    assert.match(await logged("not_checked"), /^Not shown.*needs the log’s key/);
    await page.fill("#log-text", fixtureText("log/test.policy"));
    assert.match(await logged("verified"), /^In the log: entry 2 of .*, cosigned by/);
    assert.match(await verdict(page), /^open: .*not checked/i);
    await page.fill("#receipts-text", good);
    assert.match(await logged("no_proof"), /^Not shown/);
    await page.fill("#proof-text", fixtureText("log/signed.tlog-proof"));
    assert.match(await logged("invalid"), /does not hold.*not for this receipt/);
    assert.match(await page.innerText("#status"), /does not hold/);
  }, { offline: true }));

test("the browser refuses a request from the page", () =>
  withPage(async (page, errors) => {
    const refused = page.waitForEvent("console");
    assert.equal(await page.evaluate(() => fetch("data:,a").then(() => "sent", () => "refused")), "refused");
    assert.match((await refused).text(), /Content Security Policy/);
    await page.evaluate(() => {});
    errors.length = 0;
  }));

test("every issue is shown at its line, and a receipt's text stays text", () =>
  withPage(async (page) => {
    const text = fixtureText("invalid/structural.json");
    await drop(page, "body", "structural.json", text);
    assert.match(await verdict(page), /^bad: Not a valid/);
    const lines = (await page.innerText("#result")).match(/line \d+/gi);
    assert(new Set(lines).size >= 3, `${lines}`);

    const markup = "<img src=x onerror=alert(1)>";
    await page.fill("#receipts-text", buildReceipt(draft({ intent: markup })));
    assert.equal(await page.innerText("#result h1"), markup);
  }));

test("an archive is summed up, with its failures by line", () =>
  withPage(async (page) => {
    const lines = [good, altered, forged].map((text) => JSON.stringify(JSON.parse(text)));
    await drop(page, "#keys", "key.pem", key.publicKey.pem);
    await drop(page, "body", "<b>.gz", gzipSync([...lines, "{}"].join("\n")));
    assert.match(await verdict(page), /^bad/);
    assert.deepEqual(await page.locator(".failure > summary").allInnerTexts(), ["<b>.gz:2", "<b>.gz:3", "<b>.gz:4"]);
    await page.fill("#receipts-text", `[${lines}]`);
    await verdict(page);
    assert.match(await page.innerText("#status"), /^3 receipts/);
  }));

test("a key that cannot be used leaves no report standing", () =>
  withPage(async (page) => {
    await page.fill("#receipts-text", good);
    await verdict(page);
    await page.fill("#keys-text", key.toPem());
    assert.match(await page.innerText("#result .problem"), /Nothing was verified.*private key/s);
    assert.equal(await page.locator("#result .verdict").count(), 0);
  }));

test("it works by keyboard alone, and fits a phone", () =>
  withPage(async (page) => {
    const typed = { "receipts-text": good, "keys-text": key.publicKey.hex };
    for (let id = "", presses = 0; id !== "verify"; presses++) {
      assert(presses < 12, "Tab does not reach the button");
      await page.keyboard.press("Tab");
      id = await page.evaluate(() => document.activeElement.id);
      if (id in typed) await page.keyboard.insertText(typed[id]);
    }
    await page.keyboard.press("Enter");
    await page.waitForSelector("#result:focus");
    assert.match(await verdict(page), /signed/i);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  }, { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true }));

test("the server serves the page that lies beside it", async (context) => {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const address = `127.0.0.1:${listener.address().port}`;
  await once(listener.close(), "close");
  const program = join(setting("AWR_BINARIES"), "awr-server");
  const server = spawn(program, ["serve", "--db", "ledger.db", "--listen", address], { cwd: scratch, stdio: "ignore" });
  context.after(() => server.kill());
  const url = `http://${address}/verify.html`;
  while (!(await fetch(url, { method: "HEAD" }).catch(() => false))) {
    assert.equal(server.exitCode, null);
    await setTimeout(50);
  }
  await withPage(async (page) => {
    await page.fill("#receipts-text", altered);
    assert.match(await verdict(page), /^bad: .*altered/i);
  }, { url });
});

test("the package runs from a bundle, with no call to initialise it", async () => {
  const contents = `
    import * as awr from "agent-work-receipt";
    globalThis.valid = awr.validateAgentWorkReceipt(${good}).ok;
    globalThis.signing = crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]).then(async (pair) => {
      const signed = await awr.signReceipt(awr.buildReceipt(${JSON.stringify(draft())}), pair);
      return new awr.Verifier({ keys: await crypto.subtle.exportKey("jwk", pair.publicKey) }).verify(signed).verdict;
    });`;
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, write: false, platform: "browser" });
  const file = written("bundle.html", `<meta charset="utf-8"><script>${outputFiles[0].text}</script>`);
  await withPage(async (page) => {
    assert.deepEqual(await page.evaluate(async () => [globalThis.valid, await globalThis.signing]), [true, "signed"]);
  }, { url: pathToFileURL(file).href });
});
